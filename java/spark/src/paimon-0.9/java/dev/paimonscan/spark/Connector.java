package dev.paimonscan.spark;

import java.util.HashMap;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.options.ConfigOption;
import org.apache.paimon.spark.SparkTable;
import org.apache.paimon.spark.util.OptionUtils;
import org.apache.paimon.table.FileStoreTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Tuple2;
import scala.collection.immutable.Map;

/** The calls that differ between the lines of Paimon's connector, for 0.9. */
final class Connector {
  static final String RELEASE = "V0_9";

  private Connector() {}

  static GuardedCatalog guard(Catalog stock) {
    return new GuardedCatalog(stock) {};
  }

  static SparkTable table(FileStoreTable table) {
    return new SparkTable(table);
  }

  /** This line's queries are Paimon's own too. */
  static FileStoreTable forChanges(FileStoreTable table) {
    return table;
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

  /** Splits a DataFrame writer's options as this line's strategy does. */
  @SuppressWarnings("unchecked") // Scala 2.12 hides from Java that a map splits into maps.
  static Tuple2<Map<String, String>, Map<String, String>> tableAndWriteOptions(
      LogicalPlan plan, Map<String, String> options) {
    Set<String> keys =
        CoreOptions.getOptions().stream().map(ConfigOption::key).collect(Collectors.toSet());
    Tuple2<?, ?> parts = options.partition(option -> keys.contains(option._1()));
    return (Tuple2<Map<String, String>, Map<String, String>>) parts;
  }
}
