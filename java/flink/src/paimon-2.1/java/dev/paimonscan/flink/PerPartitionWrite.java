package dev.paimonscan.flink;

import dev.paimonscan.write.internal.buckets.BucketLayout;
import dev.paimonscan.write.internal.buckets.GuardedRestore;
import dev.paimonscan.write.internal.buckets.WritersByCount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.metrics.MetricGroup;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.sink.Committable;
import org.apache.paimon.flink.sink.StoreSinkWrite;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.operation.WriteRestore;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.SinkRecord;
import org.apache.paimon.utils.IOUtils;

/** One subtask's writer: Paimon's own, once for each count, on one memory pool. */
final class PerPartitionWrite implements StoreSinkWrite {
  private final FileStoreTable table;
  private final WritersByCount<StoreSinkWrite> writers;

  private PerPartitionWrite(FileStoreTable table, WritersByCount<StoreSinkWrite> writers) {
    this.table = table;
    this.writers = writers;
  }

  static Provider provider(Provider stock, BucketLayout layout) {
    return (table, user, state, spill, memory, metrics) -> {
      StateByCount shares = new StateByCount(state, layout);
      return new PerPartitionWrite(
          table,
          new WritersByCount<>(
              table,
              layout,
              (counted, count) ->
                  stock.provide(
                      counted,
                      user,
                      shares.of(count),
                      spill,
                      memory,
                      own(metrics, layout, count))));
    };
  }

  /** A group takes each name once. */
  private static MetricGroup own(MetricGroup metrics, BucketLayout layout, int count) {
    return metrics == null || count == layout.tableCount()
        ? metrics
        : metrics.addGroup("bucketCount", Integer.toString(count));
  }

  @Override
  public SinkRecord write(InternalRow row) throws Exception {
    return writers.of(row).write(row);
  }

  @Override
  public SinkRecord write(InternalRow row, int bucket) throws Exception {
    return writers.of(row, null).write(row, bucket);
  }

  @Override
  public SinkRecord write(InternalRow row, int bucket, int count) throws Exception {
    return writers.of(row, count).write(row, bucket);
  }

  @Override
  public void compact(BinaryRow partition, int bucket, boolean full) throws Exception {
    writers.ofPartition(partition).compact(partition, bucket, full);
  }

  @Override
  public void notifyNewFiles(
      long snapshot, BinaryRow partition, int bucket, List<DataFileMeta> files) {
    writers.ofPartition(partition).notifyNewFiles(snapshot, partition, bucket, files);
  }

  @Override
  public List<Committable> prepareCommit(boolean wait, long checkpoint) throws IOException {
    List<Committable> all = new ArrayList<>();
    for (StoreSinkWrite writer : writers.all().values()) {
      all.addAll(writer.prepareCommit(wait, checkpoint));
    }
    return all;
  }

  @Override
  public void snapshotState() throws Exception {
    for (StoreSinkWrite writer : writers.all().values()) {
      writer.snapshotState();
    }
  }

  @Override
  public void setWriteRestore(WriteRestore coordinated) {
    WriteRestore guarded = new GuardedRestore(table, coordinated);
    writers.all().values().forEach(writer -> writer.setWriteRestore(guarded));
  }

  @Override
  public void replace(FileStoreTable refreshed) throws Exception {
    for (Map.Entry<Integer, StoreSinkWrite> writer : writers.all().entrySet()) {
      writer.getValue().replace(BucketLayout.withCount(refreshed, writer.getKey()));
    }
  }

  @Override
  public boolean streamingMode() {
    return writers.all().values().iterator().next().streamingMode();
  }

  @Override
  public void close() throws Exception {
    List<AutoCloseable> all = new ArrayList<>();
    writers.all().values().forEach(writer -> all.add(writer::close));
    IOUtils.closeAll(all);
  }
}
