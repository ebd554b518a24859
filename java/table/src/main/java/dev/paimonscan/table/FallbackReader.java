package dev.paimonscan.table;

import dev.paimonscan.ScanException.Unsupported;
import java.io.IOException;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReader;

/**
 * Changes to Paimon's reader if a file turns out to be unreadable, such as for its codec. That is
 * possible only before the first row, since the two readers need not return rows in the same order.
 */
final class FallbackReader implements RecordReader<InternalRow> {
  interface Opener {
    RecordReader<InternalRow> open(Unsupported reason) throws IOException;
  }

  private RecordReader<InternalRow> reader;
  private Opener fallback;

  FallbackReader(RecordReader<InternalRow> reader, Opener fallback) {
    this.reader = reader;
    this.fallback = fallback;
  }

  @Override
  public RecordIterator<InternalRow> readBatch() throws IOException {
    Opener opener = fallback;
    fallback = null;
    try {
      return reader.readBatch();
    } catch (Unsupported reason) {
      if (opener == null) {
        throw reason;
      }
      reader.close();
      reader = opener.open(reason);
      return reader.readBatch();
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
