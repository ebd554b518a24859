package dev.paimonscan.write.replace;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.system.SystemTableLoader;

/** Loads tables for readers and writers that may meet a replace. */
public final class ReplaceSafeTables {
  private ReplaceSafeTables() {}

  /**
   * Like {@code catalog.getTable}, but never a cached table that was replaced since. If a new
   * definition replaces it later, the result keeps reading the old rows, and refuses commits.
   */
  public static Table load(Catalog catalog, Identifier identifier)
      throws Catalog.TableNotExistException {
    String system = identifier.getSystemTableName();
    if (identifier.getBranchName() != null) {
      return catalog.getTable(identifier);
    }
    Identifier own = Identifier.create(identifier.getDatabaseName(), identifier.getTableName());
    Table table = catalog.getTable(own);
    if (table instanceof FileStoreTable && mayBeStale((FileStoreTable) table)) {
      Host.invalidate(catalog, own);
      table = catalog.getTable(own);
    }
    if (!(table instanceof FileStoreTable)) {
      return system == null ? table : catalog.getTable(identifier);
    }
    FileStoreTable bound = PaimonLine.boundToGeneration((FileStoreTable) table);
    Table result = system == null ? bound : SystemTableLoader.load(system, bound);
    if (result == null) {
      throw new Catalog.TableNotExistException(identifier);
    }
    return result;
  }

  /**
   * Completes a replace that has left the loaded table pinned, so that it takes writes again.
   *
   * @return whether there was one, and the table must be loaded again
   */
  public static boolean makeWritable(Catalog catalog, Identifier identifier, Table loaded)
      throws Catalog.TableNotExistException, IOException {
    if (Pin.job(loaded.options()) == null) {
      return false;
    }
    Recovery.unpinned(Host.of(catalog, identifier));
    Host.invalidate(catalog, identifier);
    return true;
  }

  /**
   * The table at the snapshot or tag that the scan options name, with the options that it had then.
   * It is empty if no replace lies between, and {@code table.copy(scanOptions)} is right.
   */
  public static Optional<FileStoreTable> beforeReplace(
      FileStoreTable table, Map<String, String> scanOptions) {
    return Optional.ofNullable(Generation.travel(table, scanOptions));
  }

  private static boolean mayBeStale(FileStoreTable table) {
    return Pin.job(table.options()) != null
        || PaimonLine.schemas(table).schemaExists(table.schema().id() + 1);
  }
}
