package dev.paimonscan.tools;

import dev.paimonscan.write.replace.Recovery;
import dev.paimonscan.write.replace.Recovery.Outcome;
import java.io.PrintStream;
import java.util.List;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;

/** The command that ends abandoned replaces. Its status is 1 if one is left. */
final class Recover {
  private Recover() {}

  static int run(Arguments arguments, PrintStream out) throws Exception {
    List<Outcome> outcomes;
    try (Catalog catalog = arguments.openCatalog()) {
      outcomes = Recovery.recover(catalog, Identifier.fromString(arguments.table), arguments.idle);
    }
    if (outcomes.isEmpty()) {
      out.println(arguments.table + " has nothing to recover.");
    }
    outcomes.forEach(outcome -> out.println(describe(outcome)));
    return outcomes.contains(Outcome.ACTIVE) ? 1 : 0;
  }

  private static String describe(Outcome outcome) {
    switch (outcome) {
      case COMPLETED:
        return "Completed a replace: the table is the new one.";
      case UNDONE:
        return "Undid a replace: the table is the old one.";
      default:
        return "Left a replace that may still be running. If it is dead, give a lower --idle.";
    }
  }
}
