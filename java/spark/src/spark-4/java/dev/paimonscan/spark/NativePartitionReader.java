package dev.paimonscan.spark;

import dev.paimonscan.Scan;
import dev.paimonscan.ScanException.Cancelled;
import dev.paimonscan.ScanException.Unavailable;
import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.internal.Native;
import dev.paimonscan.table.ColumnarRead;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.paimon.spark.PaimonInputPartition;
import org.apache.paimon.table.source.Split;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import scala.collection.Iterator;

/** Reads the splits of a partition in order. A batch is valid until the next one is asked for. */
final class NativePartitionReader implements PartitionReader<ColumnarBatch> {
  private final NativeReaderFactory source;
  private final Iterator<Split> splits;
  private final TaskContext task = TaskContext.get();
  private final TaskMemory memory = new TaskMemory(task);
  private final ScanMetrics metrics = new ScanMetrics();
  private final NativeColumn root;
  private final ColumnarBatch batch;

  /** The {@code ArrowArray} that scans fill; 0 once the reader is closed. */
  private long array = Platform.allocateMemory(NativeColumn.STRUCT_BYTES);

  private ColumnarRead read;
  private Split split;
  private boolean splitHasRows;

  /** At most one of these two is set. */
  private Scan scan;

  private RowBatches fallback;

  NativePartitionReader(NativeReaderFactory source, PaimonInputPartition partition) {
    Platform.setMemory(array, (byte) 0, NativeColumn.STRUCT_BYTES);
    this.source = source;
    splits = partition.splits().iterator();
    root = new NativeColumn(source.builder().readType(), source.schema());
    batch = new ColumnarBatch(root.children());
  }

  @Override
  public boolean next() throws IOException {
    while (array != 0) {
      if (split == null) {
        if (!splits.hasNext()) {
          return false;
        }
        split = splits.next();
        splitHasRows = false;
      }
      if (fallback != null ? fallback.next() : nextNative()) {
        return true;
      }
      endSplit();
    }
    return false;
  }

  private boolean nextNative() throws IOException {
    try {
      if (scan == null) {
        if (read == null) {
          read = new ColumnarRead(source.builder(), NativeColumn.OUTPUT);
        }
        scan = read.open(split, TaskMemory.budget(), memory, spillFolder());
        KillWatch.add(scan, task);
      }
      Native.releaseBatch(array);
      if (!scan.next(array)) {
        return false;
      }
      batch.setNumRows(root.bind(array));
      splitHasRows = true;
      return true;
    } catch (Cancelled killed) {
      task.killTaskIfInterrupted();
      throw killed;
    } catch (Unsupported | Unavailable reason) {
      if (splitHasRows) {
        throw reason;
      }
      closeScan();
      ColumnarRead.recordFallback(source.table(), reason.getMessage());
      metrics.addFallback();
      fallback =
          new RowBatches(source.createReader(PaimonInputPartition.apply(split)), source.schema());
      return fallback.next();
    }
  }

  @Override
  public ColumnarBatch get() {
    return fallback != null ? fallback.batch() : batch;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return metrics.values(scan);
  }

  @Override
  public void close() throws IOException {
    if (array == 0) {
      return;
    }
    try {
      endSplit();
    } finally {
      Platform.freeMemory(array);
      array = 0;
      if (read != null) {
        read.close();
      }
    }
  }

  private void endSplit() throws IOException {
    split = null;
    closeScan();
    if (fallback != null) {
      RowBatches ended = fallback;
      fallback = null;
      ended.close();
    }
  }

  private void closeScan() {
    if (scan != null) {
      Scan ended = scan;
      scan = null;
      KillWatch.remove(ended);
      Native.releaseBatch(array);
      ended.close();
      metrics.add(ended);
    }
  }

  private static Path spillFolder() {
    File[] folders = SparkEnv.get().blockManager().diskBlockManager().localDirs();
    return folders[ThreadLocalRandom.current().nextInt(folders.length)].toPath();
  }
}
