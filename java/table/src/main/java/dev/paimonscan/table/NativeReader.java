package dev.paimonscan.table;

import dev.paimonscan.Scan;
import dev.paimonscan.internal.HeapBatch;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReader;

/**
 * A native scan as Paimon's rows. Batches may be consumed and released on another thread, as Flink
 * does.
 */
final class NativeReader implements RecordReader<InternalRow> {
  private final Scan scan;
  private final ColumnShape shape;
  private final BatchRing released;

  /** {@code null} if nobody looks, and once the scan is counted. */
  private ReadMetrics metrics;

  private long rowsRead;

  /** A reader that has reached its end stays there, also once it is closed. */
  private boolean ended;

  NativeReader(Scan scan, ColumnShape shape, boolean reusesArrays, ReadMetrics metrics) {
    released = new BatchRing(reusesArrays);
    this.metrics = metrics;
    this.scan = scan;
    this.shape = shape;
  }

  @Override
  public RecordIterator<InternalRow> readBatch() {
    return readBatch(Long.MAX_VALUE);
  }

  /** Rows of the batch beyond {@code most} are dropped. */
  RecordIterator<InternalRow> readBatch(long most) {
    if (ended) {
      return null;
    }
    HeapBatch batch = released.take();
    if (batch == null) {
      // The last array holds the row kinds.
      batch = new HeapBatch(scan, shape.end + 1);
    }
    int rows = (int) Math.min(batch.fill(), most);
    rowsRead += Math.max(rows, 0);
    ended = rows < 0;
    return ended ? null : new Rows(batch, rows);
  }

  long rowsRead() {
    return rowsRead;
  }

  @Override
  public synchronized void close() {
    if (metrics != null) {
      metrics.add(scan.metrics());
      metrics = null;
    }
    // Not Scan.close(), whose last look at the metrics costs as much as a small split's rows.
    scan.internalHandle().close();
  }

  private final class Rows implements RecordIterator<InternalRow> {
    private final HeapColumn[] columns;
    private final HeapRow row;
    private final int count;
    private int next;
    private HeapBatch batch;

    Rows(HeapBatch batch, int count) {
      this.batch = batch;
      this.count = count;
      columns = HeapColumn.all(shape.children, batch);
      row = new HeapRow(columns, (byte[]) batch.values(shape.end), 0);
    }

    @Override
    public InternalRow next() {
      if (next == count) {
        return null;
      }
      row.index = next++;
      return row;
    }

    @Override
    public void releaseBatch() {
      if (batch != null) {
        released.release(batch, columns);
      }
      batch = null;
    }
  }
}
