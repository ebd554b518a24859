package dev.paimonscan.write.replace;

import dev.paimonscan.write.replace.internal.catalogs.Host;
import dev.paimonscan.write.replace.internal.paimon.Copies;
import dev.paimonscan.write.replace.internal.paimon.Line;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import dev.paimonscan.write.replace.internal.schemas.TimeTravel;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.Snapshot;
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
   * definition replaces it later, the result keeps reading the old rows and refuses commits, as a
   * table with a primary key does after any replace.
   */
  public static Table load(Catalog catalog, Identifier identifier)
      throws Catalog.TableNotExistException {
    String system = identifier.getSystemTableName();
    String branch = identifier.getBranchName();
    Optional<String> mismatch = Line.FEATURE.mismatch();
    if (mismatch.isPresent()) {
      Table table = catalog.getTable(identifier);
      return table instanceof FileStoreTable
          ? RefusingTable.of((FileStoreTable) table, mismatch.get())
          : table;
    }
    if (branch != null && !branch.equals("main")) {
      return catalog.getTable(identifier);
    }
    Table table =
        current(
            catalog,
            new Identifier(identifier.getDatabaseName(), identifier.getTableName(), branch, null));
    if (system == null) {
      return table;
    }
    Table result =
        table instanceof FileStoreTable
            ? SystemTableLoader.load(system, (FileStoreTable) table)
            : catalog.getTable(identifier);
    if (result == null) {
      throw new Catalog.TableNotExistException(identifier);
    }
    return result;
  }

  /**
   * Completes a replace that has left the loaded table pinned, so that it takes writes again.
   *
   * @return whether there was one, and the table must be loaded again
   * @throws UnsupportedOperationException if commits cannot be checked on this release of Paimon
   */
  public static boolean makeWritable(Catalog catalog, Identifier identifier, Table loaded)
      throws Catalog.TableNotExistException, IOException {
    Line.FEATURE.require();
    if (Pin.job(loaded.options()) == null) {
      return false;
    }
    Recovery.unpinned(Host.of(catalog, identifier));
    Host.invalidate(catalog, identifier);
    return true;
  }

  /**
   * The table at the snapshot or tag that the scan options name, with the options that it had then.
   * It is empty if no replace lies between, and {@code table.copy(scanOptions)} is right. That is
   * always right for a table from {@link #load}.
   */
  public static Optional<FileStoreTable> beforeReplace(
      FileStoreTable table, Map<String, String> scanOptions) {
    return Line.FEATURE.mismatch().isPresent()
        ? Optional.empty()
        : Optional.ofNullable(TimeTravel.across(table, scanOptions));
  }

  private static Table current(Catalog catalog, Identifier identifier)
      throws Catalog.TableNotExistException {
    for (boolean cached = true; ; cached = false) {
      Table loaded = catalog.getTable(identifier);
      // Paimon opens the branches of a chain table with the environment of the main one.
      if (!(loaded instanceof FileStoreTable) || isChain(loaded)) {
        return loaded;
      }
      FileStoreTable table = Copies.innermost((FileStoreTable) loaded);
      Marks marks = Marks.of(table);
      Generation generation = new Generation(table, marks);
      boolean pinned = Pin.job(table.options()) != null;
      if (cached
          && (pinned
              || generation.end() != null
              || marks.showNewDefinition() && generation.isWithdrawn())) {
        Host.invalidate(catalog, identifier);
        continue;
      }
      Snapshot latest =
          marks.showNewDefinition() && !pinned ? table.snapshotManager().latestSnapshot() : null;
      if (latest != null && generation.follows(latest)) {
        // Stock Paimon has rolled the rows back across a replace, and kept the newer definition.
        generation = new Generation(table.copy(TimeTravel.definition(table, latest)), marks);
      }
      return Copies.withInnermost((FileStoreTable) loaded, BoundTable.of(generation));
    }
  }

  private static boolean isChain(Table table) {
    return Boolean.parseBoolean(table.options().get("chain-table.enabled"));
  }
}
