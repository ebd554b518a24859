package dev.paimonscan.spark;

import dev.paimonscan.write.internal.DecoratedTable;
import dev.paimonscan.write.internal.WriteOptions;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.TableCommitImpl;

/** A table that Spark would write wrongly. Reads go through. */
final class UnwritableTable extends DecoratedTable {
  private static final long serialVersionUID = 1L;

  /** Kept, so that a session's option cannot lift the guard of a stored one. */
  private final String reason;

  UnwritableTable(FileStoreTable table, String reason) {
    super(table);
    this.reason = reason;
  }

  /** Why Spark must not write the table, or {@code null}. */
  static String reason(FileStoreTable table) {
    if (WriteOptions.hasBucketCountsPerPartition(table)) {
      return WriteOptions.BUCKET_COUNTS
          + " is on, and Spark hashes every partition with the table's count, which would"
          + " duplicate keys. Write it with paimon-scan's Flink catalog";
    }
    return Connector.whyNoExactMerges(table);
  }

  UnsupportedOperationException refusal() {
    return new UnsupportedOperationException("Cannot write " + name() + ": " + reason);
  }

  @Override
  protected FileStoreTable around(FileStoreTable copy) {
    return new UnwritableTable(copy, reason);
  }

  /** Every way of writing ends in a commit, whatever its release calls its writers. */
  @Override
  public TableCommitImpl newCommit(String user) {
    throw refusal();
  }
}
