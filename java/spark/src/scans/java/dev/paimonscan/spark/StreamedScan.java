package dev.paimonscan.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.paimon.spark.PaimonInputPartition;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.sources.PaimonMicroBatchStream;
import org.apache.paimon.table.DataTable;
import org.apache.paimon.table.source.Split;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * Paimon's scan of a stream. Offsets and partitions are Paimon's, so a checkpoint serves both
 * readers. A {@link NativeScan} of each micro-batch chooses between them.
 */
final class StreamedScan implements SupportsReportStatistics {
  private final PaimonScan stock;

  /** That of the last micro-batch that was planned. */
  private volatile NativeScan latest;

  StreamedScan(PaimonScan stock) {
    this.stock = stock;
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpoint) {
    // This refuses what Paimon does not stream.
    stock.toMicroBatchStream(checkpoint);
    return new NativeStream(checkpoint);
  }

  @Override
  public StructType readSchema() {
    return stock.readSchema();
  }

  @Override
  public String description() {
    return latest == null ? stock.description() : latest.description();
  }

  @Override
  public Statistics estimateStatistics() {
    return stock.estimateStatistics();
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return Stream.concat(Arrays.stream(stock.supportedCustomMetrics()), ScanMetrics.declared())
        .toArray(CustomMetric[]::new);
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return stock.reportDriverMetrics();
  }

  /** A subclass, since Paimon tells what a micro-batch wrote only to a query of its own stream. */
  private final class NativeStream extends PaimonMicroBatchStream {
    NativeStream(String checkpoint) {
      super((DataTable) stock.table(), stock.readBuilder(), checkpoint);
    }

    @Override
    public InputPartition[] planInputPartitions(Offset start, Offset end) {
      InputPartition[] partitions = super.planInputPartitions(start, end);
      List<Split> splits = new ArrayList<>();
      for (InputPartition partition : partitions) {
        ((PaimonInputPartition) partition).splits().foreach(splits::add);
      }
      // The plan does not show whether a function given to foreachBatch asks for input files.
      latest = new NativeScan(stock, splits, SQLConf.get(), true, null, false);
      return partitions;
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      PartitionReaderFactory rows = super.createReaderFactory();
      return latest == null ? rows : latest.readers(rows);
    }
  }
}
