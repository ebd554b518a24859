package dev.paimonscan.table.internal.reading;

import dev.paimonscan.Scan;
import dev.paimonscan.internal.HeapBatch;
import dev.paimonscan.table.ReadMetrics;
import dev.paimonscan.table.internal.rows.BatchRing;
import dev.paimonscan.table.internal.rows.ColumnShape;
import dev.paimonscan.table.internal.rows.HeapColumn;
import dev.paimonscan.table.internal.rows.HeapRow;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.fs.Path;
import org.apache.paimon.reader.FileRecordIterator;
import org.apache.paimon.reader.RecordReader;

/**
 * A native scan as Paimon's rows. Batches may be consumed and released on another thread, as Flink
 * does. One of Paimon's batches has rows of one file, so a native batch may make several.
 */
public final class NativeReader implements RecordReader<InternalRow> {
  private final Scan scan;
  private final ColumnShape shape;

  /** {@code null} unless the scan gives each row's file number and position after the shape. */
  private final DataFiles files;

  private final BatchRing released;

  /** {@code null} if nobody looks, and once the scan is counted. */
  private ReadMetrics metrics;

  private long rowsRead;

  /** The last native batch, while some of its rows have not been returned. */
  private volatile Filled pending;

  /** A reader that has reached its end stays there, also once it is closed. */
  private boolean ended;

  public NativeReader(
      Scan scan, ColumnShape shape, DataFiles files, boolean reusesArrays, ReadMetrics metrics) {
    released = new BatchRing(reusesArrays);
    this.metrics = metrics;
    this.scan = scan;
    this.shape = shape;
    this.files = files;
  }

  @Override
  public RecordIterator<InternalRow> readBatch() {
    return readBatch(Long.MAX_VALUE);
  }

  /** Returns no more than {@code most} rows. */
  RecordIterator<InternalRow> readBatch(long most) {
    Filled filled = pending;
    if (filled == null && (filled = fill()) == null) {
      return null;
    }
    Rows rows = filled.take(most);
    pending = filled.taken < filled.rows ? filled : null;
    rowsRead += rows.end - rows.start;
    return rows;
  }

  private Filled fill() {
    if (ended) {
      return null;
    }
    // The last array holds the row kinds.
    int kinds = shape.end + (files == null ? 0 : 2);
    HeapBatch batch = released.take();
    if (batch == null) {
      batch = new HeapBatch(scan, kinds + 1);
    }
    int rows = batch.fill();
    ended = rows < 0;
    return ended ? null : new Filled(batch, rows, (byte[]) batch.values(kinds));
  }

  long rowsRead() {
    return rowsRead;
  }

  @Override
  public synchronized void close() {
    pending = null;
    if (metrics != null) {
      metrics.add(scan.metrics());
      metrics = null;
    }
    // Not Scan.close(), whose last look at the metrics costs as much as a small split's rows.
    scan.internalHandle().close();
  }

  /** A native batch on the heap. */
  private final class Filled {
    private static final int NO_FILE = -1;

    final HeapBatch batch;
    final HeapColumn[] columns;
    final byte[] kinds;
    final int rows;
    int taken;
    private final AtomicInteger unreleased;

    Filled(HeapBatch batch, int rows, byte[] kinds) {
      this.batch = batch;
      this.rows = rows;
      this.kinds = kinds;
      columns = HeapColumn.all(shape.children, batch);
      unreleased = new AtomicInteger(rows);
    }

    /** The next rows that are all of one file, or all of none. */
    Rows take(long most) {
      int start = taken;
      int last = start + (int) Math.min(rows - start, most) - 1;
      int file = fileOf(start);
      // A file's rows come together, so most batches need no look at each row.
      taken = files == null || file != NO_FILE && file == fileOf(last) ? last + 1 : start + 1;
      while (taken <= last && fileOf(taken) == file) {
        taken++;
      }
      return file == NO_FILE
          ? new Rows(this, start, taken)
          : new FileRows(this, start, taken, file);
    }

    private int fileOf(int row) {
      return files == null || HeapColumn.isNull(batch.validity(shape.end), row)
          ? NO_FILE
          : ((int[]) batch.values(shape.end))[row];
    }

    void release(int count) {
      if (unreleased.addAndGet(-count) == 0) {
        released.release(batch, columns);
      }
    }
  }

  private static class Rows implements RecordIterator<InternalRow> {
    final int start;
    final int end;
    int next;
    private final HeapRow row;
    private Filled filled;

    Rows(Filled filled, int start, int end) {
      this.filled = filled;
      this.start = start;
      this.end = end;
      next = start;
      row = new HeapRow(filled.columns, filled.kinds, start);
    }

    @Override
    public final InternalRow next() {
      if (next == end) {
        return null;
      }
      row.index = next++;
      return row;
    }

    @Override
    public final boolean skip() {
      return next() != null;
    }

    @Override
    public final void releaseBatch() {
      if (filled != null) {
        filled.release(end - start);
      }
      filled = null;
    }
  }

  private final class FileRows extends Rows implements FileRecordIterator<InternalRow> {
    private final int file;
    private final long[] positions;

    FileRows(Filled filled, int start, int end, int file) {
      super(filled, start, end);
      this.file = file;
      positions = (long[]) filled.batch.values(shape.end + 1);
    }

    @Override
    public long returnedPosition() {
      if (next == start) {
        throw new IllegalStateException("no row of this batch has been returned");
      }
      return positions[next - 1];
    }

    @Override
    public Path filePath() {
      return files.path(file);
    }
  }
}
