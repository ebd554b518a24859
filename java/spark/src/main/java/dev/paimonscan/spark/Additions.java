package dev.paimonscan.spark;

import dev.paimonscan.compat.OwnOptions;
import dev.paimonscan.compat.SparkInternals;
import dev.paimonscan.write.internal.SafeWrites;
import dev.paimonscan.write.replace.ReplaceSafeTables;
import dev.paimonscan.write.replace.StagedReplace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.paimon.catalog.AbstractCatalog;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.DelegateCatalog;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.spark.SparkCatalog;
import org.apache.paimon.spark.SparkTable;
import org.apache.paimon.spark.SparkUtils;
import org.apache.paimon.spark.procedure.Procedure;
import org.apache.paimon.table.FileStoreTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;

/**
 * What both of our catalogs add to Paimon's. With a Spark or a connector that this jar does not
 * fit, they add nothing to reads, and refuse writes.
 */
final class Additions {
  /** The catalog that Spark knows. */
  private final TableCatalog outer;

  /** The one that holds its Paimon tables, which may be the same. */
  private final SparkCatalog inner;

  private final Catalog paimon;
  private final GuardedCatalog guard;

  /** Set while this thread runs a procedure that commits to tables of {@link #paimonCatalog}. */
  private static final ThreadLocal<Boolean> COMMITTING = ThreadLocal.withInitial(() -> false);

  private Additions(TableCatalog outer, SparkCatalog inner) {
    this.outer = outer;
    this.inner = inner;
    paimon = inner.paimonCatalog();
    OwnOptions.check(paimon.options().keySet());
    guard = Connector.guard(paimon);
    SparkInternals.PAIMON_CATALOG.set(inner, guard);
  }

  /** Empty if the jar does not fit. */
  static Optional<Additions> to(TableCatalog catalog) {
    if (Jar.whyNoWrites().isPresent()) {
      Jar.warn("The catalog " + catalog.name() + " refuses writes", Jar.whyNoWrites().get());
      return Optional.empty();
    }
    SparkCatalog inner =
        catalog instanceof SparkCatalog
            ? (SparkCatalog) catalog
            : SparkInternals.INNER_CATALOG.get(catalog);
    return Optional.of(new Additions(catalog, inner));
  }

  static boolean isInProcedure() {
    return COMMITTING.get();
  }

  static boolean isOurs(CatalogPlugin catalog) {
    return catalog instanceof dev.paimonscan.spark.SparkCatalog
        || catalog instanceof SparkGenericCatalog;
  }

  /** Paimon's own, since the connector and other libraries tell its kind by its class. */
  Catalog paimonCatalog() {
    return COMMITTING.get() ? guard : paimon;
  }

  /** Most procedures load their table as a query does, and so need nothing. */
  Procedure guard(Identifier name, Procedure stock) {
    if (name.name().equalsIgnoreCase("fast_forward")) {
      return new GuardedProcedure(stock, arguments -> fastForward(stock, arguments));
    }
    if (!name.name().matches("(?i)copy|remove_unexisting_files")) {
      return stock;
    }
    return new GuardedProcedure(
        stock,
        arguments -> {
          COMMITTING.set(true);
          try {
            return stock.call(arguments);
          } finally {
            COMMITTING.remove();
          }
        });
  }

  /** It may remove the table's schema, which Paimon leaves in its cache and we refuse to write. */
  private InternalRow[] fastForward(Procedure stock, InternalRow arguments) {
    InternalRow[] result = stock.call(arguments);
    outer.invalidateTable(
        SparkUtils.catalogAndIdentifier(
                "table", SparkSession.active(), arguments.getString(0), outer)
            .identifier());
    return result;
  }

  Table loadForWriting(Identifier name, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    Table table = outer.loadTable(name);
    if (!(table instanceof SparkTable)) {
      return table;
    }
    try {
      boolean recovered =
          ReplaceSafeTables.makeWritable(paimon, paimonName(name), ((SparkTable) table).getTable());
      SparkTable current = (SparkTable) (recovered ? outer.loadTable(name) : table);
      if (!(current.getTable() instanceof FileStoreTable)) {
        return current;
      }
      FileStoreTable counted = SafeWrites.withCounts((FileStoreTable) current.getTable());
      boolean onlyInserts = privileges.equals(Collections.singleton(TableWritePrivilege.INSERT));
      return Connector.table(onlyInserts ? counted : Connector.forChanges(counted));
    } catch (Catalog.TableNotExistException dropped) {
      throw new NoSuchTableException(name);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  @SuppressWarnings("deprecation") // Paimon implements this form of createTable.
  StagedTable create(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    Table created = outer.createTable(name, columns, partitions, properties);
    try {
      Table table = created != null ? created : outer.loadTable(name);
      boolean external =
          properties.containsKey(TableCatalog.PROP_LOCATION) || properties.containsKey("path");
      return new StagedWrites(table, () -> {}, () -> drop(name, external));
    } catch (NoSuchTableException dropped) {
      throw new ConcurrentModificationException(name + " was dropped meanwhile", dropped);
    }
  }

  /** Hive 4 keeps a dropped table's folder, and Paimon would then refuse to create it again. */
  private void drop(Identifier name, boolean external) throws IOException {
    FileStoreTable table = external ? null : dataTable(name);
    Catalog root = paimon;
    while (root instanceof DelegateCatalog) {
      root = ((DelegateCatalog) root).wrapped();
    }
    // A REST catalog is no AbstractCatalog, and looks after its own files. A folder with a snapshot
    // is that of an external table which the create has adopted.
    if (outer.dropTable(name)
        && table != null
        && root instanceof AbstractCatalog
        && table.snapshotManager().latestSnapshotId() == null) {
      table.fileIO().delete(table.location(), true);
    }
  }

  StagedTable replace(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchTableException {
    StagedReplace replace = stage(name, columns, partitions, properties);
    try {
      FileStoreTable staged = replace.table();
      FileStoreTable table = Connector.withSessionOptions(staged, inner.name(), paimonName(name));
      if (!table.coreOptions().branch().equals(staged.coreOptions().branch())) {
        throw refusal(name, "the session is set to a branch");
      }
      return new StagedWrites(
          Connector.table(SafeWrites.decorate(table)), replace::publish, replace::abort);
    } catch (RuntimeException failure) {
      try {
        replace.abort();
      } catch (IOException also) {
        failure.addSuppressed(also);
      }
      throw failure;
    }
  }

  StagedTable createOrReplace(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchNamespaceException {
    try {
      return replace(name, columns, partitions, properties);
    } catch (NoSuchTableException missing) {
      try {
        return create(name, columns, partitions, properties);
      } catch (TableAlreadyExistsException raced) {
        throw new ConcurrentModificationException(name + " was created meanwhile", raced);
      }
    }
  }

  private StagedReplace stage(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchTableException {
    String provider = properties.getOrDefault(TableCatalog.PROP_PROVIDER, "paimon");
    if (!provider.equalsIgnoreCase("paimon")) {
      outer.loadTable(name);
      throw refusal(name, "the provider " + provider + " makes no Paimon data table");
    }
    Schema schema = SparkInternals.TO_INITIAL_SCHEMA.call(inner, columns, partitions, properties);
    // Paimon 0.9 would ignore it.
    if (properties.containsKey(TableCatalog.PROP_LOCATION)) {
      schema.options().putIfAbsent("path", properties.get(TableCatalog.PROP_LOCATION));
    }
    try {
      OwnOptions.check(schema.options().keySet());
      return StagedReplace.stageAsCreated(paimon, paimonName(name), schema);
    } catch (Catalog.TableNotExistException notPaimons) {
      outer.loadTable(name);
      throw refusal(name, "it is not a Paimon data table");
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private FileStoreTable dataTable(Identifier name) {
    try {
      Table table = inner.loadTable(name);
      Object own = table instanceof SparkTable ? ((SparkTable) table).getTable() : null;
      return own instanceof FileStoreTable ? (FileStoreTable) own : null;
    } catch (NoSuchTableException notPaimons) {
      return null;
    }
  }

  private static org.apache.paimon.catalog.Identifier paimonName(Identifier name)
      throws NoSuchTableException {
    if (name.namespace().length != 1) {
      throw new NoSuchTableException(name);
    }
    return new org.apache.paimon.catalog.Identifier(name.namespace()[0], name.name());
  }

  private static UnsupportedOperationException refusal(Identifier name, String reason) {
    return new UnsupportedOperationException("Cannot replace " + name + " safely: " + reason);
  }
}
