package dev.paimonscan.flink;

import org.apache.flink.table.procedures.Procedure;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.flink.procedure.CompactDatabaseProcedure;
import org.apache.paimon.flink.procedure.CompactProcedure;

/** Puts our compactions in place of Paimon's. */
final class Procedures {
  private Procedures() {}

  static Procedure guarded(Procedure stock, Catalog catalog) {
    if (stock instanceof CompactDatabaseProcedure) {
      return new CheckedDatabaseCompaction().withCatalog(catalog);
    }
    return stock instanceof CompactProcedure ? new GuardedCompaction().withCatalog(catalog) : stock;
  }
}
