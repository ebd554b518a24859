package dev.paimonscan.write;

import dev.paimonscan.write.internal.exact.ExactTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.StreamWriteBuilder;

/**
 * Makes Paimon write builders whose results do not depend on where batches, flushes, commits or
 * compactions fall. Their files are ordinary ones. For a table that cannot be written so, {@code
 * newWrite()} throws an {@link IllegalArgumentException} that names the option and the remedy.
 */
public final class ExactWriteBuilder {
  private ExactWriteBuilder() {}

  /** In place of {@code table.newStreamWriteBuilder()}. */
  public static StreamWriteBuilder stream(Table table) {
    return exact(table).newStreamWriteBuilder();
  }

  /** In place of {@code table.newBatchWriteBuilder()}. */
  public static BatchWriteBuilder batch(Table table) {
    return exact(table).newBatchWriteBuilder();
  }

  /** A table with no key merges nothing. */
  private static Table exact(Table table) {
    return table instanceof FileStoreTable && !table.primaryKeys().isEmpty()
        ? new ExactTable((FileStoreTable) table)
        : table;
  }
}
