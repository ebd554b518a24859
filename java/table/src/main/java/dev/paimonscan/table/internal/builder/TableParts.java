package dev.paimonscan.table.internal.builder;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.compat.Reach;
import dev.paimonscan.compat.ReadInternals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.DelegatedFileStoreTable;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.system.SystemTableLoader;

/**
 * What a {@code Table} is made of: perhaps a system table, over decorators, over one branch or
 * several. All parts come from the one object, and none from a catalog, so they are of one
 * generation.
 */
public final class TableParts {
  private static final List<String> READ_DATA_FILES =
      Arrays.asList("audit_log", "binlog", "ro", "row_tracking");

  public final Table table;

  /** Without its {@code $}; {@code null} for the table itself. */
  public final String systemTable;

  /** With its decorators, and so with their checks. */
  public final FileStoreTable decorated;

  /** Without decorators, but with its other branches. */
  public final FileStoreTable bare;

  /** The branch that the table is named for. */
  public final FileStoreTable own;

  /** Every branch that is read, in the order in which they claim a partition. */
  public final List<FileStoreTable> branches;

  /** Every native read starts here, so this refuses a Paimon that lacks anything we reach for. */
  public TableParts(Table table) {
    ReadInternals.READS
        .mismatch()
        .ifPresent(
            mismatch -> {
              throw new Unsupported(mismatch);
            });
    this.table = table;
    if (table instanceof FileStoreTable) {
      systemTable = null;
      decorated = (FileStoreTable) table;
    } else {
      systemTable = systemName(table);
      decorated = underSystemTable(table).orElse(null);
      if (decorated == null) {
        throw new Unsupported(
            "a " + table.getClass().getName() + " is not a table of Paimon's own files");
      }
    }
    bare = undecorated(decorated);
    own =
        bare instanceof FallbackReadFileStoreTable
            ? undecorated(((FallbackReadFileStoreTable) bare).wrapped())
            : bare;
    branches = branches(bare);
    branches.forEach(TableParts::checkIdentifier);
  }

  /** A metadata table shows no options, but those of the table under it hold for its read. */
  static Map<String, String> optionsOf(Table table) {
    return ReadInternals.READS.mismatch().isPresent()
        ? table.options()
        : underSystemTable(table).map(Table::options).orElseGet(table::options);
  }

  private static Optional<FileStoreTable> underSystemTable(Table table) {
    boolean known =
        table.getClass().getName().startsWith("org.apache.paimon.table.system.")
            && SystemTableLoader.SYSTEM_TABLES.contains(systemName(table));
    return ReadInternals.UNDER_SYSTEM_TABLE.stream()
        .filter(field -> known && field.isOn(table))
        .map(field -> field.<FileStoreTable>get(table))
        .findAny();
  }

  private static String systemName(Table table) {
    return table.name().substring(table.name().lastIndexOf('$') + 1);
  }

  public boolean isMetadata() {
    return systemTable != null && !READ_DATA_FILES.contains(systemTable);
  }

  public boolean isChain() {
    return branches.size() > 2;
  }

  public boolean needsAuthorization() {
    return branches.stream().anyMatch(branch -> branch.coreOptions().queryAuthEnabled());
  }

  /** The same system table, or none, over another table. */
  public Table over(FileStoreTable store) {
    return systemTable == null ? store : SystemTableLoader.load(systemTable, store);
  }

  /**
   * Runs the decorators' checks for a read, and refuses decorators that bring a reader of their
   * own.
   */
  public void checkDecorators() {
    if (!isMetadata()
        && decorated != bare
        && decorated.newRead().getClass() != bare.newRead().getClass()) {
      throw new Unsupported("the decorator " + decorated.getClass().getName() + " may change rows");
    }
  }

  /**
   * A catalog that keeps snapshots is asked by identifier, which the option {@code branch} does not
   * change. Paimon then reads one branch by another's snapshot and authorization.
   */
  private static void checkIdentifier(FileStoreTable table) {
    CatalogEnvironment environment = table.catalogEnvironment();
    String branch = table.coreOptions().branch();
    if (environment.supportsVersionManagement()
        && environment.catalogLoader() != null
        && !environment.identifier().getBranchNameOrDefault().equals(branch)) {
      throw new Unsupported(
          "the catalog would be asked about "
              + environment.identifier().getFullName()
              + " for the branch "
              + branch
              + "; load the branch by its name, "
              + environment.identifier().getTableName()
              + "$branch_"
              + branch);
    }
  }

  private static FileStoreTable undecorated(FileStoreTable table) {
    while (table instanceof DelegatedFileStoreTable
        && !(table instanceof FallbackReadFileStoreTable)) {
      table = ((DelegatedFileStoreTable) table).wrapped();
    }
    if (!table.getClass().getName().startsWith("org.apache.paimon.table.")) {
      throw new Unsupported(
          "a " + table.getClass().getName() + " is not one of Paimon's own tables");
    }
    return table;
  }

  private static List<FileStoreTable> branches(FileStoreTable table) {
    if (!(table instanceof FallbackReadFileStoreTable)) {
      return Collections.singletonList(table);
    }
    Reach other =
        ReadInternals.OTHER_BRANCH.exists()
            ? ReadInternals.OTHER_BRANCH
            : ReadInternals.FALLBACK_BRANCH;
    List<FileStoreTable> branches = new ArrayList<>(branches(undecorated(other.call(table))));
    // Releases without that field have no scan.primary-branch.
    boolean ownFirst =
        !ReadInternals.OWN_BRANCH_FIRST.exists()
            || ReadInternals.OWN_BRANCH_FIRST.<Boolean>get(table);
    branches.add(
        ownFirst ? 0 : branches.size(),
        undecorated(((FallbackReadFileStoreTable) table).wrapped()));
    return branches;
  }
}
