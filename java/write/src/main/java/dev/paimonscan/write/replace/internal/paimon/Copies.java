package dev.paimonscan.write.replace.internal.paimon;

import dev.paimonscan.compat.ReplaceInternals;
import java.util.Collections;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.DelegatedFileStoreTable;
import org.apache.paimon.table.FileStoreTable;

/**
 * Copies of a catalog's table with one part exchanged. Paimon makes each copy, so it keeps its
 * wrappers and shares all of its caches. That matters: a rollback reuses snapshot ids, and evicts
 * them only through the handle that it ran on.
 */
public final class Copies {
  private Copies() {}

  /** The table inside the wrappers for privileges and fallback branches. */
  public static FileStoreTable innermost(FileStoreTable table) {
    return table instanceof DelegatedFileStoreTable
        ? innermost(ReplaceInternals.WRAPPED.get(table))
        : table;
  }

  /** The wrappers stay outside, where Paimon looks for them by their class. */
  public static FileStoreTable withInnermost(FileStoreTable table, FileStoreTable innermost) {
    if (!(table instanceof DelegatedFileStoreTable)) {
      return innermost;
    }
    FileStoreTable copy = table.copyWithoutTimeTravel(Collections.emptyMap());
    ReplaceInternals.WRAPPED.set(
        copy, withInnermost(ReplaceInternals.WRAPPED.get(table), innermost));
    return copy;
  }

  /** Scans and commits reach the catalog through the environment. */
  public static FileStoreTable withEnvironment(
      FileStoreTable innermost, CatalogEnvironment environment) {
    FileStoreTable draft = innermost.copy(innermost.schema());
    ReplaceInternals.ENVIRONMENT.set(draft, environment);
    // The draft may have built its store already.
    return draft.copy(draft.schema());
  }
}
