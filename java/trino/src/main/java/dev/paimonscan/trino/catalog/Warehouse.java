package dev.paimonscan.trino.catalog;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;

import dev.paimonscan.ScanException;
import dev.paimonscan.table.internal.engines.WorkerSettings;
import dev.paimonscan.trino.Failure;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.options.CatalogOptions;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.utils.IOUtils;

/**
 * The Paimon catalog that a properties file describes. It is opened by its first use, so never on a
 * worker.
 */
public final class Warehouse implements AutoCloseable {
  private final CatalogContext context;

  /** The {@code paimon-scan.*} properties, which are defaults for every table. */
  private final Map<String, String> settings = new HashMap<>();

  private Catalog catalog;

  public Warehouse(Map<String, String> properties) {
    Options options = Options.fromMap(properties);
    if (options.get(CatalogOptions.METASTORE).equals("filesystem")
        && !options.contains(CatalogOptions.WAREHOUSE)) {
      throw new TrinoException(
          CONFIGURATION_INVALID,
          "Set 'warehouse' to the folder of Paimon's databases, or 'metastore' to hive or rest");
    }
    if (properties.containsKey("native_enabled")) {
      throw new TrinoException(
          CONFIGURATION_INVALID,
          "'native_enabled' is a session property; a catalog takes paimon-scan.native.enabled");
    }
    try {
      new WorkerSettings(properties);
    } catch (ScanException.Invalid mistake) {
      throw new TrinoException(CONFIGURATION_INVALID, mistake.getMessage());
    }
    settings.putAll(Tables.settingsIn(properties));
    context = CatalogContext.create(options, new StoreFileIO.Loader());
  }

  public Configuration hadoopConfiguration() {
    return context.hadoopConf();
  }

  public List<String> databases() {
    return Failure.PAIMON_CATALOG_ERROR.guard(
        "list the databases", () -> catalog().listDatabases());
  }

  /**
   * The tables of the database that Trino calls {@code schema}; none if there is no such database.
   */
  public List<String> tables(String schema) {
    return Failure.PAIMON_CATALOG_ERROR.guard(
        "list the tables of " + schema,
        () -> {
          Optional<String> database = database(schema);
          try {
            return database.isEmpty() ? List.of() : catalog().listTables(database.get());
          } catch (Catalog.DatabaseNotExistException dropped) {
            return List.of();
          }
        });
  }

  /** The catalog's spelling of a name that Trino has put in lower case. It lists the catalog. */
  Optional<Identifier> respell(Identifier lower) {
    return database(lower.getDatabaseName())
        .flatMap(
            database ->
                spelling(lower.getTableName(), tables(database))
                    .map(table -> new Identifier(database, table, lower.getBranchName())));
  }

  /** The table or branch as it is now, with the properties' settings where it has none. */
  Optional<Table> load(Identifier name) {
    return Failure.PAIMON_CATALOG_ERROR.guard(
        "load " + name.getFullName(),
        () -> {
          // The catalog's cache would hide another engine's ALTER or DROP. Manifests stay cached.
          catalog().invalidateTable(name);
          Table table;
          try {
            table = catalog().getTable(name);
          } catch (Catalog.TableNotExistException missing) {
            return Optional.empty();
          }
          Map<String, String> defaults = new HashMap<>(settings);
          defaults.keySet().removeAll(table.options().keySet());
          return Optional.of(
              !defaults.isEmpty() && table instanceof FileStoreTable store
                  ? store.copyWithoutTimeTravel(defaults)
                  : table);
        });
  }

  /**
   * The one of {@code names} that is {@code wanted}, or else that differs from it in case alone.
   */
  static Optional<String> spelling(String wanted, Collection<String> names) {
    List<String> matches =
        names.contains(wanted)
            ? List.of(wanted)
            : names.stream().filter(wanted::equalsIgnoreCase).sorted().toList();
    if (matches.size() > 1) {
      throw new TrinoException(
          StandardErrorCode.AMBIGUOUS_NAME,
          "Trino ignores case, so " + wanted + " could be any of " + matches);
    }
    return matches.stream().findFirst();
  }

  private Optional<String> database(String schema) {
    return schema.equals(Catalog.SYSTEM_DATABASE_NAME)
        ? Optional.of(schema)
        : spelling(schema, databases());
  }

  private synchronized Catalog catalog() throws IOException {
    if (catalog == null) {
      if (context.options().get(CatalogOptions.METASTORE).equals("filesystem")) {
        // Paimon would create it.
        Path folder = CatalogFactory.warehouse(context);
        if (!FileIO.get(folder, context).exists(folder)) {
          throw new TrinoException(
              CONFIGURATION_INVALID, "The catalog's 'warehouse' does not exist");
        }
      }
      catalog = CatalogFactory.createCatalog(context);
    }
    return catalog;
  }

  @Override
  public synchronized void close() {
    IOUtils.closeQuietly(catalog);
  }
}
