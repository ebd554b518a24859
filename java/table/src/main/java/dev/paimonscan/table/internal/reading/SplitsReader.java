package dev.paimonscan.table.internal.reading;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.source.Split;

/**
 * Reads many splits together, which fetches ahead across them. If that fails it starts again split
 * by split, so that only that one falls back, and passes over the rows that it has returned: the
 * native reader repeats its order.
 */
final class SplitsReader implements RecordReader<InternalRow> {
  interface Opener {
    RecordReader<InternalRow> open(Split split, boolean mayFallBack) throws IOException;
  }

  private final Iterator<Split> splits;
  private final Opener opener;
  private GroupedReader together;
  private RecordReader<InternalRow> single;
  private long returned;
  private volatile boolean closed;

  SplitsReader(GroupedReader together, List<Split> splits, Opener opener) {
    this.together = together;
    this.splits = splits.iterator();
    this.opener = opener;
  }

  @Override
  public RecordIterator<InternalRow> readBatch() throws IOException {
    if (together != null) {
      try {
        return together.readBatch();
      } catch (RuntimeException | Error failure) {
        if (closed || !Fallbacks.reason(failure).isPresent()) {
          throw failure;
        }
        returned = together.rowsRead();
        together.close();
        together = null;
      }
    }
    while (single != null || splits.hasNext()) {
      if (single == null) {
        single = opener.open(splits.next(), returned == 0);
      }
      RecordIterator<InternalRow> batch = single.readBatch();
      if (batch == null) {
        single.close();
        single = null;
        continue;
      }
      while (returned > 0 && batch.next() != null) {
        returned--;
      }
      if (returned == 0) {
        return batch;
      }
      batch.releaseBatch();
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    closed = true;
    if (together != null) {
      together.close();
    }
    if (single != null) {
      single.close();
    }
  }
}
