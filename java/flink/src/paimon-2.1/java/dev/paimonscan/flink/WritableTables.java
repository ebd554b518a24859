package dev.paimonscan.flink;

import dev.paimonscan.write.internal.WriteOptions;
import dev.paimonscan.write.internal.buckets.GuardedTable;
import dev.paimonscan.write.internal.exact.ExactTable;
import org.apache.paimon.table.FileStoreTable;

/** Gives a table the writers that its options ask for. */
final class WritableTables {
  private WritableTables() {}

  static FileStoreTable decorate(FileStoreTable table, GuardedTable.Use use) {
    FileStoreTable guarded =
        WriteOptions.hasBucketCountsPerPartition(table) ? new GuardedTable(table, use) : table;
    if (!WriteOptions.hasExactMerges(table)) {
      return guarded;
    }
    // Now, and not in a task that would restart for ever.
    ExactTable.check(table);
    return new ExactTable(guarded);
  }
}
