package dev.paimonscan.tools;

import java.io.PrintStream;
import java.util.Arrays;

/**
 * The command line. It exits with 0 for success, 1 for a difference or a failure, and 2 for bad
 * usage.
 */
public final class Main {
  private static final String USAGE =
      String.join(
          "\n",
          "Usage: paimon-tools COMMAND [TABLE] [FLAG]...",
          "",
          "  sample [TABLE]  plan a table, read it in a second JVM that has no Paimon class,",
          "                  and print some rows; with no TABLE, write a sample table first",
          "  verify TABLE    read each split with Paimon Java and natively, and compare",
          "  bench [TABLE]   time Paimon Java and the native reader; with no TABLE, on generated ones",
          "  recover TABLE   complete or undo each REPLACE TABLE that a dead process has left",
          "",
          "  --option KEY=VALUE   a table option for this read, such as scan.snapshot-id=3",
          "  --catalog KEY=VALUE  a catalog or storage option, such as s3.endpoint=...",
          "  --warehouse FOLDER   short for --catalog warehouse=FOLDER",
          "  --rows N             how many rows sample prints (10), or bench stores in a table (500000)",
          "",
          "  For recover:",
          "  --idle SECONDS       spare a replace that has written within this time (3600)",
          "",
          "  For bench:",
          "  --only NAMES         some of the tables append,updates,backlog,ranges,widened,wide,maps,files,queries",
          "  --folder FOLDER      where generated tables are kept (~/.cache/paimon-scan/bench)",
          "  --threads N          how many threads a native scan decodes on (1)",
          "  --no-java            leave out Paimon Java's reader",
          "  --once               take one sample, and skip the warm-up",
          "",
          "TABLE is a table's folder, or DATABASE.TABLE with --catalog warehouse=...");

  private Main() {}

  public static void main(String[] args) {
    System.exit(run(args, System.out, System.err));
  }

  static int run(String[] args, PrintStream out, PrintStream err) {
    if (Arrays.asList(args).contains("--help") || Arrays.asList(args).contains("-h")) {
      out.println(USAGE);
      return 0;
    }
    Arguments arguments;
    try {
      arguments = new Arguments(args);
    } catch (IllegalArgumentException e) {
      err.println("paimon-tools: " + e.getMessage() + "\n\n" + USAGE);
      return 2;
    }
    try {
      if (arguments.command.equals("sample")) {
        return Sample.run(arguments, out);
      }
      if (arguments.command.equals("bench")) {
        return Bench.run(arguments, out, err);
      }
      if (arguments.command.equals("recover")) {
        return Recover.run(arguments, out);
      }
      return arguments.withTable(table -> Verify.run(table, out, err) ? 0 : 1);
    } catch (Exception | LinkageError e) {
      err.println("paimon-tools: " + Failures.describe(e));
      return 1;
    }
  }
}
