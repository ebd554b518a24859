package dev.paimonscan.spark;

import dev.paimonscan.write.internal.WriteOptions;
import dev.paimonscan.write.internal.exact.ExactTable;
import java.util.HashMap;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogLoader;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.spark.SparkTable;
import org.apache.paimon.spark.SparkTable$;
import org.apache.paimon.spark.util.OptionUtils;
import org.apache.paimon.table.FileStoreTable;
import org.apache.spark.sql.execution.PaimonTableAsSelectHelper$;

/** The calls that differ between the lines of Paimon's connector, for 2.1. */
final class Connector {
  private Connector() {}

  static Catalog guard(Catalog stock) {
    return new GuardedCatalog(stock) {
      @Override
      public CatalogLoader catalogLoader() {
        return wrapped.catalogLoader();
      }
    };
  }

  static SparkTable table(FileStoreTable table) {
    return SparkTable$.MODULE$.of(table);
  }

  static FileStoreTable withSessionOptions(FileStoreTable table, String catalog, Identifier name) {
    return OptionUtils.copyWithSQLConf(table, catalog, name, new HashMap<>());
  }

  /** Whether this is a {@code saveAsTable}, which Paimon turns into an overwrite. */
  static boolean overwritesInsteadOfReplacing() {
    return PaimonTableAsSelectHelper$.MODULE$.isV1SaveAsTableOverwrite();
  }

  static boolean plansCreateAsSelect() {
    return true;
  }

  static FileStoreTable withExactMerges(FileStoreTable table) {
    return WriteOptions.hasExactMerges(table) ? new ExactTable(table) : table;
  }

  static String whyNoExactMerges(FileStoreTable table) {
    return null;
  }
}
