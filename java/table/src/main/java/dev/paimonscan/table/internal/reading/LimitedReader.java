package dev.paimonscan.table.internal.reading;

import java.io.IOException;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReader;

/** Ends a read of several splits at a limit. */
final class LimitedReader implements RecordReader<InternalRow> {
  private final RecordReader<InternalRow> reader;
  private long remaining;

  LimitedReader(RecordReader<InternalRow> reader, long limit) {
    this.reader = reader;
    remaining = limit;
  }

  @Override
  public RecordIterator<InternalRow> readBatch() throws IOException {
    RecordIterator<InternalRow> batch = remaining > 0 ? reader.readBatch() : null;
    // A filter leaves a FileRecordIterator one.
    return batch == null ? null : batch.filter(row -> remaining-- > 0);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
