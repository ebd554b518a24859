package dev.paimonscan.table.internal.rows;

import dev.paimonscan.internal.HeapBatch;
import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * Released batches, whose arrays are used again after a while, since new ones must be zeroed and
 * are not in the cache. Paimon's iterators release a batch while its last row is in use, so not at
 * once. A row that outlives this ring throws.
 */
public final class BatchRing {
  /** A batch waits until this many later ones have been released. */
  private static final int BATCHES = 2;

  /** And until they are this large together, if its values are to be overwritten too. */
  private static final long BYTES = 4 << 20;

  private final boolean overwritesValues;

  private final ArrayDeque<Released> waiting = new ArrayDeque<>();
  private long bytes;

  public BatchRing(boolean overwritesValues) {
    this.overwritesValues = overwritesValues;
  }

  public synchronized void release(HeapBatch batch, HeapColumn[] columns) {
    if (!overwritesValues) {
      Arrays.stream(columns).forEach(column -> column.detach(batch));
    }
    waiting.add(new Released(batch, columns));
    bytes += waiting.getLast().bytes;
  }

  /** A batch to fill, or {@code null} if none has waited long enough. */
  public synchronized HeapBatch take() {
    if (waiting.size() <= BATCHES
        || (overwritesValues && bytes - waiting.getFirst().bytes < BYTES)) {
      return null;
    }
    Released oldest = waiting.remove();
    bytes -= oldest.bytes;
    Arrays.stream(oldest.columns).forEach(column -> column.expire(overwritesValues));
    return oldest.batch;
  }

  private static final class Released {
    /** What a batch with no column weighs, so that the ring holds a bounded number of them. */
    private static final long OBJECTS = 4096;

    final HeapBatch batch;
    final HeapColumn[] columns;
    final long bytes;

    Released(HeapBatch batch, HeapColumn[] columns) {
      this.batch = batch;
      this.columns = columns;
      bytes = OBJECTS + batch.size();
    }
  }
}
