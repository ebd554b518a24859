package dev.paimonscan.spark;

import dev.paimonscan.compat.SparkInternals;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.catalog.CatalogUtils;
import org.apache.paimon.fs.Path;
import org.apache.paimon.options.Options;
import org.apache.paimon.spark.SparkSource;
import org.apache.paimon.spark.SparkTable;
import org.apache.paimon.spark.sources.PaimonSink;
import org.apache.paimon.table.FileStoreTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import scala.Tuple2;

/**
 * Sends a write by path through the catalog of ours that has the table, as the writer's option
 * {@code catalog} would. With no catalog, Paimon's V2 writer merges no keys and hashes no buckets.
 */
final class PathWrites extends Rule<LogicalPlan> {
  private static final String CATALOG = "catalog";
  private static final String SETTING = "spark.sql.catalog.";
  private static final List<String> OURS =
      Arrays.asList(
          "dev.paimonscan.spark.SparkCatalog", "dev.paimonscan.spark.SparkGenericCatalog");

  private final SparkSession session;

  private PathWrites(SparkSession session) {
    this.session = session;
  }

  static void inject(SparkSessionExtensions extensions) {
    extensions.injectPostHocResolutionRule(PathWrites::new);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof SaveIntoDataSourceCommand) {
      return save((SaveIntoDataSourceCommand) plan);
    }
    if (plan instanceof WriteToStream && ((WriteToStream) plan).sink() instanceof PaimonSink) {
      Object sink = ((WriteToStream) plan).sink();
      throughCatalog(SparkInternals.SINK_OPTIONS.<Options>get(sink).toMap())
          .ifPresent(table -> SparkInternals.SINK_TABLE.set(sink, table.getTable()));
    }
    return plan;
  }

  @SuppressWarnings({"unchecked", "cast"}) // Scala 2.12 and 2.13 declare other results.
  private LogicalPlan save(SaveIntoDataSourceCommand save) {
    if (!(save.dataSource() instanceof SparkSource)) {
      return save;
    }
    Map<String, String> options = new HashMap<>();
    save.options().foreach(option -> options.put(option._1(), option._2()));
    Optional<String> owner = owner(options);
    if (!owner.isPresent()) {
      return save;
    }
    Object named = save.options().$plus(new Tuple2<>(CATALOG, owner.get()));
    return new SaveIntoDataSourceCommand(
        save.query(),
        save.dataSource(),
        (scala.collection.immutable.Map<String, String>) named,
        save.mode());
  }

  private Optional<SparkTable> throughCatalog(Map<String, String> options) {
    return owner(options)
        .map(
            catalog -> {
              Map<String, String> named = new HashMap<>(options);
              named.put(CATALOG, catalog);
              return (SparkTable) new SparkSource().getTable(null, null, named);
            });
  }

  /** Empty also if the writer has chosen a catalog. */
  private Optional<String> owner(Map<String, String> options) {
    if (options.containsKey(CATALOG) || !options.containsKey(CoreOptions.PATH.key())) {
      return Optional.empty();
    }
    List<String> catalogs = new ArrayList<>();
    conf()
        .getAllConfs()
        .foreach(
            setting ->
                setting._1().startsWith(SETTING)
                    && OURS.contains(setting._2().trim())
                    && catalogs.add(setting._1().substring(SETTING.length())));
    Path path = CoreOptions.path(options);
    return catalogs.stream().sorted().filter(catalog -> has(catalog, path)).findFirst();
  }

  private boolean has(String catalog, Path path) {
    if (path.getParent() == null || !path.getParent().getName().endsWith(".db")) {
      return false;
    }
    Identifier name =
        Identifier.of(new String[] {CatalogUtils.database(path)}, CatalogUtils.table(path));
    Table table;
    try {
      table =
          ((TableCatalog) session.sessionState().catalogManager().catalog(catalog)).loadTable(name);
    } catch (NoSuchTableException elsewhere) {
      return false;
    }
    Object own = table instanceof SparkTable ? ((SparkTable) table).getTable() : null;
    return own instanceof FileStoreTable
        && qualified(((FileStoreTable) own).location()).equals(qualified(path));
  }

  /** Paimon takes a path with no scheme for a local one. */
  private static Path qualified(Path path) {
    return path.toUri().getScheme() == null
        ? new Path("file:" + new File(path.toString()).getAbsolutePath())
        : path;
  }
}
