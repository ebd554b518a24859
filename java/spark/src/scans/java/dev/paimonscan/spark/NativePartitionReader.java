package dev.paimonscan.spark;

import dev.paimonscan.Scan;
import dev.paimonscan.table.internal.engines.ColumnarRead;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.paimon.spark.PaimonInputPartition;
import org.apache.paimon.table.source.Split;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import scala.collection.Iterator;

/**
 * Reads the splits of a partition in order. A batch holds its rows until the next one is asked for.
 *
 * <p>TRANSFORM and {@code pipe} read on a thread of their own, which may go on after the task's
 * thread has closed the reader. So the lock guards opening and closing, and is not held while
 * reading.
 */
final class NativePartitionReader implements PartitionReader<ColumnarBatch> {
  private final NativeReaderFactory source;
  private final Iterator<Split> splits;
  private final TaskContext task = TaskContext.get();
  private final TaskMemory memory = new TaskMemory(task);
  private final ScanMetrics metrics;

  private ColumnarRead read;
  private NativeColumn columns;
  private Split split;
  private boolean mayFallBack;
  private volatile SplitBatches batches;
  private ColumnarBatch batch;
  private boolean ended;
  private boolean closed;

  NativePartitionReader(NativeReaderFactory source, PaimonInputPartition partition) {
    this.source = source;
    splits = partition.splits().iterator();
    metrics = new ScanMetrics(partition);
    // Spark never closes a reader that such a thread opens after the task's end.
    task.addTaskCompletionListener((TaskCompletionListener) done -> close());
  }

  @Override
  public boolean next() throws IOException {
    while (!ended) {
      try {
        SplitBatches open = batches;
        if (open == null) {
          openNextSplit();
        } else if ((batch = open.next()) == null) {
          endSplit();
        } else {
          mayFallBack = false;
          return true;
        }
      } catch (RuntimeException | Error failure) {
        task.killTaskIfInterrupted();
        Optional<String> reason = ColumnarRead.fallbackReason(failure);
        if (!mayFallBack || !reason.isPresent()) {
          throw failure;
        }
        fallBack(reason.get());
      }
    }
    return false;
  }

  @Override
  public ColumnarBatch get() {
    return batch;
  }

  @Override
  public synchronized CustomTaskMetric[] currentMetricsValues() {
    return metrics.values(batches);
  }

  @Override
  public synchronized void close() {
    closed = true;
    columns = null;
    try (ColumnarRead last = read) {
      read = null;
      endSplit();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void openNextSplit() throws IOException {
    if (!splits.hasNext() && !closed) {
      // Now, since a task that reads many partitions closes their readers only when it ends.
      close();
      ended = true;
      return;
    }
    checkOpen();
    split = splits.next();
    mayFallBack = true;
    if (read == null) {
      read = source.metadata.newRead(source.builder);
      columns = source.metadata.newBatch(source.builder.readType(), source.schema);
    }
    ColumnVector[] shown = source.metadata.columns(columns, read, split);
    Scan scan = read.open(split, TaskMemory.budget(), memory, spillFolder());
    // Assigned at once, so that it is closed whatever follows.
    batches = new NativeBatches(scan, columns, shown, source.metadata, task);
    batches = source.metadata.named(batches, columns, read, split, source.schema);
  }

  private synchronized void fallBack(String reason) throws IOException {
    checkOpen();
    mayFallBack = false;
    endSplit();
    ColumnarRead.recordFallback(source.table, reason);
    batches = new PaimonBatches(source.paimonsReader(split), source.schema);
  }

  private synchronized void endSplit() throws IOException {
    SplitBatches last = batches;
    if (last != null) {
      batches = null;
      last.close();
      metrics.add(last);
    }
  }

  /** An end that was forced must not pass for the end of the rows. */
  private void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("the scan of " + source.table + " was closed");
    }
  }

  private static Path spillFolder() {
    File[] folders = SparkEnv.get().blockManager().diskBlockManager().localDirs();
    return folders[ThreadLocalRandom.current().nextInt(folders.length)].toPath();
  }
}
