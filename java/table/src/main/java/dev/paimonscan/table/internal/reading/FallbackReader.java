package dev.paimonscan.table.internal.reading;

import dev.paimonscan.ScanException;
import java.io.IOException;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReader;

/**
 * Changes to Paimon's reader if ours fails. That is possible only before the first row, since the
 * two readers need not return rows in the same order.
 */
public final class FallbackReader implements RecordReader<InternalRow> {
  public interface Opener {
    RecordReader<InternalRow> open(String reason) throws IOException;
  }

  private volatile RecordReader<InternalRow> reader;

  /** {@code null} once it is too late. */
  private volatile Opener fallback;

  public FallbackReader(RecordReader<InternalRow> reader, Opener fallback) {
    this.reader = reader;
    this.fallback = fallback;
  }

  @Override
  public RecordIterator<InternalRow> readBatch() throws IOException {
    try {
      return reader.readBatch();
    } catch (RuntimeException | Error ours) {
      Opener opener = fallback;
      if (opener == null) {
        throw ours;
      }
      String reason = Fallbacks.reason(ours).orElseThrow(() -> unchecked(ours));
      reader.close();
      return firstOfPaimons(opener, reason, ours);
    } finally {
      fallback = null;
    }
  }

  /** If both fail, the store's or the table's fault keeps the type by which hosts know it. */
  private RecordIterator<InternalRow> firstOfPaimons(Opener opener, String reason, Throwable ours)
      throws IOException {
    try {
      reader = opener.open(reason);
      if (fallback == null) {
        reader.close();
        throw new ScanException.Cancelled("the reader was closed");
      }
      return reader.readBatch();
    } catch (IOException | RuntimeException theirs) {
      if (ours instanceof ScanException.NotFound
          || ours instanceof ScanException.Io
          || ours instanceof ScanException.Data) {
        ours.addSuppressed(theirs);
        throw (ScanException) ours;
      }
      theirs.addSuppressed(ours);
      throw theirs;
    }
  }

  /** Throws an {@code Error}, and returns any other unchecked failure for its caller to throw. */
  public static RuntimeException unchecked(Throwable failure) {
    if (failure instanceof Error) {
      throw (Error) failure;
    }
    return (RuntimeException) failure;
  }

  @Override
  public void close() throws IOException {
    fallback = null;
    reader.close();
  }
}
