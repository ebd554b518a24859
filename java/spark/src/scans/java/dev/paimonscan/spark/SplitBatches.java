package dev.paimonscan.spark;

import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** The batches of one split. Another thread may close it, or ask for metrics, at any time. */
interface SplitBatches extends Closeable {
  /** The next batch, or {@code null} at the end. It may overwrite the one before. */
  ColumnarBatch next() throws IOException;

  /** What it has done so far, by the keys of {@link ScanMetrics}. */
  Map<String, Long> metrics();
}
