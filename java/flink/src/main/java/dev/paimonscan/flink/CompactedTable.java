package dev.paimonscan.flink;

import dev.paimonscan.write.internal.DecoratedTable;
import dev.paimonscan.write.internal.exact.RescaledDeletes;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.TableCommitImpl;

/** The table of {@code sys.compact}, which overwrites it only to sort it. */
final class CompactedTable extends DecoratedTable {
  private static final long serialVersionUID = 1L;

  private CompactedTable(FileStoreTable table) {
    super(table);
  }

  /** Of the tables with a key, only those with dynamic buckets can be sorted. */
  static Table of(Table table) {
    return table instanceof FileStoreTable
            && !(table instanceof FallbackReadFileStoreTable)
            && ((FileStoreTable) table).bucketMode() == BucketMode.HASH_DYNAMIC
        ? new CompactedTable((FileStoreTable) table)
        : table;
  }

  @Override
  protected FileStoreTable around(FileStoreTable copy) {
    return new CompactedTable(copy);
  }

  @Override
  public TableCommitImpl newCommit(String user) {
    TableCommitImpl commit = wrapped.newCommit(user);
    RescaledDeletes.refuseToDrop(wrapped, commit);
    return commit;
  }
}
