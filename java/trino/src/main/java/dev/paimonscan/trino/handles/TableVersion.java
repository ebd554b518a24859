package dev.paimonscan.trino.handles;

import java.util.Map;
import org.apache.paimon.catalog.Identifier;

/**
 * A table as a query names it.
 *
 * @param name as the catalog spells it, with any {@code $branch_} and system table
 * @param travel Paimon's option for time travel, or none for the transaction's snapshot
 */
public record TableVersion(String database, String name, Map<String, String> travel) {
  public Identifier identifier() {
    return Identifier.create(database, name);
  }

  @Override
  public String toString() {
    return database + "." + name + (travel.isEmpty() ? "" : " " + travel);
  }
}
