package dev.paimonscan.table;

import dev.paimonscan.internal.HeapBatch;
import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * Released batches, whose arrays are used again after a while. Paimon's iterators release a batch
 * while its strings are in use, so not at once. Its own Parquet reader overwrites them with the
 * next batch; a value that outlives this ring throws instead.
 */
final class BatchRing {
  /** A batch waits until this many later ones, of this size together, have been released. */
  private static final int BATCHES = 2;

  private static final long BYTES = 4 << 20;

  private final ArrayDeque<Released> waiting = new ArrayDeque<>();
  private long bytes;

  synchronized void release(HeapBatch batch, HeapColumn[] columns) {
    waiting.add(new Released(batch, columns));
    bytes += waiting.getLast().bytes;
  }

  /** A batch to fill, or {@code null} if none has waited long enough. */
  synchronized HeapBatch take() {
    if (waiting.size() <= BATCHES || bytes - waiting.getFirst().bytes < BYTES) {
      return null;
    }
    Released oldest = waiting.remove();
    bytes -= oldest.bytes;
    Arrays.stream(oldest.columns).forEach(HeapColumn::expire);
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
