package dev.paimonscan.spark;

import dev.paimonscan.table.internal.engines.SoundPlanner;
import dev.paimonscan.table.internal.planning.SoundBounds;
import dev.paimonscan.write.internal.DecoratedTable;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.snapshot.SnapshotReader;

/** The table of an UPDATE, DELETE or MERGE, which must find the same rows as a query. */
final class ChangedTable extends DecoratedTable {
  private static final long serialVersionUID = 1L;

  private ChangedTable(FileStoreTable table) {
    super(table);
  }

  /** With a key, rows are found by a query. A table with a fallback branch is told by its class. */
  static FileStoreTable of(FileStoreTable table) {
    return table.primaryKeys().isEmpty() && !(table instanceof FallbackReadFileStoreTable)
        ? new ChangedTable(table)
        : table;
  }

  @Override
  protected FileStoreTable around(FileStoreTable copy) {
    return new ChangedTable(copy);
  }

  @Override
  public BatchWriteBuilder newBatchWriteBuilder() {
    return wrapped.newBatchWriteBuilder();
  }

  @Override
  public SnapshotReader newSnapshotReader() {
    return SoundPlanner.of(
        SnapshotReader.class,
        wrapped.newSnapshotReader(),
        given -> SoundBounds.forOrc(given, wrapped));
  }
}
