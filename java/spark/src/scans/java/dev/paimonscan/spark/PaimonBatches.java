package dev.paimonscan.spark;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.paimon.spark.PaimonReadBatchTimeTaskMetric;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A split that Paimon's reader reads. All partitions of a scan must be columnar if one is, so each
 * row is shown as a batch of one, which costs no copy and no memory.
 */
final class PaimonBatches implements SplitBatches {
  private final PartitionReader<InternalRow> rows;
  private final ColumnarBatch batch;
  private InternalRow row;

  PaimonBatches(PartitionReader<InternalRow> rows, StructType schema) {
    this.rows = rows;
    batch = new ColumnarBatch(RowColumn.fields(schema, first -> row, 1), 1);
  }

  @Override
  public ColumnarBatch next() throws IOException {
    if (!rows.next()) {
      return null;
    }
    row = rows.get();
    return batch;
  }

  @Override
  public Map<String, Long> metrics() {
    Map<String, Long> metrics = new HashMap<>();
    metrics.put(ScanMetrics.FALLBACKS, 1L);
    for (CustomTaskMetric metric : rows.currentMetricsValues()) {
      if (metric instanceof PaimonReadBatchTimeTaskMetric) {
        metrics.put(ScanMetrics.READ_NANOS, metric.value() * 1_000_000);
      }
    }
    return metrics;
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
