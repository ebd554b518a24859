package dev.paimonscan.spark;

import java.util.HashMap;
import org.apache.paimon.Snapshot.Operation;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogLoader;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.spark.SparkTable;
import org.apache.paimon.spark.SparkTable$;
import org.apache.paimon.spark.util.OptionUtils;
import org.apache.paimon.spark.write.PaimonWriteOptions;
import org.apache.paimon.table.FileStoreTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.execution.PaimonTableAsSelectHelper$;
import scala.Tuple2;
import scala.collection.immutable.Map;

/** The calls that differ between the lines of Paimon's connector, from 2.0 on. */
final class Connector {
  static final String RELEASE = ConnectorLine.RELEASE;

  private Connector() {}

  static GuardedCatalog guard(Catalog stock) {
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

  static FileStoreTable forChanges(FileStoreTable table) {
    return ChangedTable.of(table);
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

  /** Splits a DataFrame writer's options, and names the operation, as this line's strategy does. */
  @SuppressWarnings({"unchecked", "cast"}) // Scala 2.12 and 2.13 declare other results.
  static Tuple2<Map<String, String>, Map<String, String>> tableAndWriteOptions(
      LogicalPlan plan, Map<String, String> options) {
    Operation operation =
        ((ReplaceTableAsSelect) plan).orCreate()
            ? Operation.CREATE_OR_REPLACE_TABLE_AS_SELECT
            : Operation.REPLACE_TABLE_AS_SELECT;
    return PaimonTableAsSelectHelper$.MODULE$.splitTableAndWriteOptions(
        (Map<String, String>)
            options.$plus(new Tuple2<>(PaimonWriteOptions.OPERATION_OPTION(), operation.name())));
  }
}
