package dev.paimonscan.spark;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.catalog.CatalogUtils;
import org.apache.paimon.fs.Path;
import org.apache.paimon.spark.SparkTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.slf4j.LoggerFactory;

/** The catalog of ours that has a table at a writer's path, with the table's name there. */
final class PathOwner {
  private static final String CATALOG = "catalog";
  private static final String SETTING = "spark.sql.catalog.";

  /** By name, since these classes cannot be loaded without a connector. */
  private static final List<String> OURS =
      Arrays.asList(
          "dev.paimonscan.spark.SparkCatalog", "dev.paimonscan.spark.SparkGenericCatalog");

  private final TableCatalog catalog;
  private final Identifier table;

  /** The writer's options that send it through the catalog. */
  final Map<String, String> options = new HashMap<>();

  private PathOwner(SparkSession session, String name, Path path) {
    catalog = (TableCatalog) session.sessionState().catalogManager().catalog(name);
    table = Identifier.of(new String[] {CatalogUtils.database(path)}, CatalogUtils.table(path));
    options.put(CATALOG, name);
    options.put("database", table.namespace()[0]);
    options.put("table", table.name());
  }

  /** Empty also if the writer has chosen a catalog. */
  static Optional<PathOwner> find(SparkSession session, Map<String, String> writer) {
    if (writer.containsKey(CATALOG) || !writer.containsKey(CoreOptions.PATH.key())) {
      return Optional.empty();
    }
    Path path = canonical(CoreOptions.path(writer));
    Path named = isInDatabase(path) ? path : CoreOptions.path(writer);
    if (!isInDatabase(named)) {
      return Optional.empty();
    }
    Map<String, String> settings = new TreeMap<>();
    session.conf().getAll().foreach(setting -> settings.put(setting._1(), setting._2().trim()));
    for (String key : settings.keySet()) {
      if (!key.startsWith(SETTING) || !OURS.contains(settings.get(key))) {
        continue;
      }
      String name = key.substring(SETTING.length());
      String warehouse = settings.getOrDefault(key + ".warehouse", "");
      boolean isInside =
          !warehouse.isEmpty()
              && canonical(new Path(warehouse, named.getParent().getName() + "/" + named.getName()))
                  .equals(path);
      boolean isFolder =
          settings.get(key).equals(OURS.get(0))
              && settings
                  .getOrDefault(key + ".metastore", "filesystem")
                  .equalsIgnoreCase("filesystem");
      try {
        if (isInside || !isFolder) {
          PathOwner owner = new PathOwner(session, name, named);
          if (owner.has(path)) {
            return Optional.of(owner);
          }
        }
      } catch (RuntimeException failure) {
        if (isInside) {
          throw new IllegalStateException(
              "The catalog " + name + ", whose warehouse holds the table to write, has failed",
              failure);
        }
        LoggerFactory.getLogger(PathOwner.class)
            .warn("The catalog {} could not say whether it has the table to write", name, failure);
      }
    }
    return Optional.empty();
  }

  /** A write by path sees the table as it is now, and leaves no schema in a cache. */
  <T> T uncached(Supplier<T> work) {
    catalog.invalidateTable(table);
    try {
      return work.get();
    } finally {
      catalog.invalidateTable(table);
    }
  }

  private boolean has(Path path) {
    Table found = uncached(this::load);
    Object own = found instanceof SparkTable ? ((SparkTable) found).getTable() : null;
    return own instanceof FileStoreTable
        && canonical(((FileStoreTable) own).location()).equals(path);
  }

  private Table load() {
    try {
      return catalog.loadTable(table);
    } catch (NoSuchTableException elsewhere) {
      return null;
    }
  }

  private static boolean isInDatabase(Path path) {
    return path.getParent() != null && path.getParent().getName().endsWith(".db");
  }

  /** Paimon takes a path with no scheme for a local one. */
  private static Path canonical(Path path) {
    String scheme = path.toUri().getScheme();
    try {
      return scheme == null || scheme.equals("file")
          ? new Path("file:" + new File(path.toUri().getPath()).getCanonicalPath())
          : path;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
