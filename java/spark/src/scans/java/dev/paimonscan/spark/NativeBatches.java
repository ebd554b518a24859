package dev.paimonscan.spark;

import dev.paimonscan.Scan;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;

/** A split that the library reads. No native batch outlives a call of {@link #next}. */
final class NativeBatches implements SplitBatches {
  private final Scan scan;
  private final NativeColumn columns;
  private final MetadataColumns metadata;
  private final ColumnarBatch batch;
  private volatile long nanos;

  /**
   * Takes over the scan, and fills the children of {@code columns}, on which {@code shown} rest.
   */
  NativeBatches(
      Scan scan,
      NativeColumn columns,
      ColumnVector[] shown,
      MetadataColumns metadata,
      TaskContext task) {
    this.scan = scan;
    this.columns = columns;
    this.metadata = metadata;
    batch = new ColumnarBatch(shown);
    KillWatch.add(scan, task);
  }

  @Override
  public ColumnarBatch next() {
    long start = System.nanoTime();
    long array = Platform.allocateMemory(NativeColumn.STRUCT_BYTES);
    Platform.setMemory(array, (byte) 0, NativeColumn.STRUCT_BYTES);
    try {
      if (!scan.next(array)) {
        return null;
      }
      batch.setNumRows(columns.fill(array));
      metadata.check(columns);
      return batch;
    } finally {
      Scan.releaseBatch(array);
      Platform.freeMemory(array);
      nanos += System.nanoTime() - start;
    }
  }

  @Override
  public Map<String, Long> metrics() {
    Map<String, Long> metrics = new HashMap<>(scan.metrics());
    metrics.put(ScanMetrics.READ_NANOS, nanos);
    return metrics;
  }

  @Override
  public void close() {
    KillWatch.remove(scan);
    scan.close();
  }
}
