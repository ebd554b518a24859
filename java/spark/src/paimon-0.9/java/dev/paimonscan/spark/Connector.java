package dev.paimonscan.spark;

import dev.paimonscan.write.internal.WriteOptions;
import java.util.HashMap;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.spark.SparkTable;
import org.apache.paimon.spark.util.OptionUtils;
import org.apache.paimon.table.FileStoreTable;

/** The calls that differ between the lines of Paimon's connector, for 0.9. */
final class Connector {
  private Connector() {}

  static Catalog guard(Catalog stock) {
    return new GuardedCatalog(stock) {};
  }

  static SparkTable table(FileStoreTable table) {
    return new SparkTable(table);
  }

  static FileStoreTable withSessionOptions(FileStoreTable table, String catalog, Identifier name) {
    return OptionUtils.copyWithSQLConf(table, new HashMap<>());
  }

  /** Here {@code saveAsTable} replaces the table, as it does in Spark. */
  static boolean overwritesInsteadOfReplacing() {
    return false;
  }

  /** This line's strategy throws for a catalog that can stage. */
  static boolean plansCreateAsSelect() {
    return false;
  }

  static FileStoreTable withExactMerges(FileStoreTable table) {
    return table;
  }

  static String whyNoExactMerges(FileStoreTable table) {
    return WriteOptions.hasExactMerges(table)
        ? WriteOptions.EXACT_MERGE + " is on, and the exact writer needs Paimon 2.1"
        : null;
  }
}
