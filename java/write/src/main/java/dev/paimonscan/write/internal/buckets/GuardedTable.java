package dev.paimonscan.write.internal.buckets;

import dev.paimonscan.write.internal.DecoratedTable;
import org.apache.paimon.operation.FileSystemWriteRestore;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;

/** A table that takes no file whose count differs from its partition's. */
public final class GuardedTable extends DecoratedTable {
  private static final long serialVersionUID = 1L;

  /** What the table's writers are for. */
  public enum Use {
    /** They hash rows, so their count must be the partition's. */
    ROWS,
    /** They only rewrite files, under whatever count those have. */
    MAINTENANCE
  }

  private final Use use;

  public GuardedTable(FileStoreTable table, Use use) {
    super(table);
    this.use = use;
  }

  @Override
  protected FileStoreTable around(FileStoreTable copy) {
    return new GuardedTable(copy, use);
  }

  @Override
  public TableWriteImpl<?> newWrite(String user) {
    return newWrite(user, null);
  }

  @Override
  public TableWriteImpl<?> newWrite(String user, Integer writeId) {
    TableWriteImpl<?> write = wrapped.newWrite(user, writeId);
    FileSystemWriteRestore stock =
        new FileSystemWriteRestore(
            coreOptions(), snapshotManager(), store().newScan(), store().newIndexFileHandler());
    write.withWriteRestore(new GuardedRestore(wrapped, stock));
    write.getWrite().withIgnoreNumBucketCheck(use == Use.MAINTENANCE);
    return write;
  }

  /** Only this stops files that were prepared before a rescale. */
  @Override
  public TableCommitImpl newCommit(String user) {
    return wrapped.newCommit(user).appendCommitCheckConflict(true);
  }
}
