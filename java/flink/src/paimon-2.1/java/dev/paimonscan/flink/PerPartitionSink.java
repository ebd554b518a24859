package dev.paimonscan.flink;

import dev.paimonscan.write.internal.buckets.BucketLayout;
import dev.paimonscan.write.internal.buckets.BucketRouter;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.sink.Committable;
import org.apache.paimon.flink.sink.FixedBucketSink;
import org.apache.paimon.flink.sink.FlinkSink;
import org.apache.paimon.flink.sink.FlinkSinkBuilder;
import org.apache.paimon.flink.sink.FlinkStreamPartitioner;
import org.apache.paimon.flink.sink.FlinkTableSink;
import org.apache.paimon.flink.sink.StoreSinkWrite;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.ChannelComputer;

/**
 * Paimon's sink with a count for each partition. Its operators are Paimon's, in the same order, so
 * that savepoints pass between the two.
 */
final class PerPartitionSink extends FlinkTableSink {
  PerPartitionSink(DynamicTableFactory.Context context, FileStoreTable table) {
    super(context.getObjectIdentifier(), table, context);
  }

  @Override
  public DynamicTableSink copy() {
    PerPartitionSink copy = new PerPartitionSink(context, (FileStoreTable) table);
    copy.staticPartitions = new HashMap<>(staticPartitions);
    copy.overwrite = overwrite;
    copy.deletePredicate = deletePredicate;
    return copy;
  }

  @Override
  protected FlinkSinkBuilder createSinkBuilder() {
    return new Builder((FileStoreTable) table);
  }

  private static final class Builder extends FlinkSinkBuilder {
    private Integer writers;

    Builder(FileStoreTable table) {
      super(table);
    }

    @Override
    public FlinkSinkBuilder parallelism(Integer parallelism) {
      writers = parallelism;
      return super.parallelism(parallelism);
    }

    @Override
    protected DataStreamSink<?> buildForFixedBucket(DataStream<InternalRow> rows) {
      BucketLayout layout =
          overwritePartition == null ? BucketLayout.read(table) : BucketLayout.uniform(table);
      Writers sink = new Writers(table, overwritePartition, layout);
      passOnBlobReader(sink);
      return sink.sinkFrom(
          FlinkStreamPartitioner.partition(rows, new Channels(table.schema(), layout), writers));
    }

    /** Paimon does this privately for each sink of its own. */
    private void passOnBlobReader(Writers sink) {
      try {
        Method configure =
            FlinkSinkBuilder.class.getDeclaredMethod(
                "configureBlobDescriptorReaderFactory", FlinkSink.class);
        configure.setAccessible(true);
        configure.invoke(this, sink);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("This Paimon connector is not one of the 2.1 line", e);
      }
    }
  }

  private static final class Writers extends FixedBucketSink {
    private static final long serialVersionUID = 1L;

    private final BucketLayout layout;

    Writers(FileStoreTable table, Map<String, String> overwritten, BucketLayout layout) {
      super(table, overwritten);
      this.layout = layout;
    }

    @Override
    protected OneInputStreamOperatorFactory<InternalRow, Committable> createWriteOperatorFactory(
        StoreSinkWrite.Provider stock, String user) {
      return super.createWriteOperatorFactory(PerPartitionWrite.provider(stock, layout), user);
    }
  }

  /** Deals buckets to subtasks as restored state is dealt. */
  private static final class Channels implements ChannelComputer<InternalRow> {
    private static final long serialVersionUID = 1L;

    private final TableSchema schema;
    private final BucketLayout layout;
    private transient BucketRouter router;
    private transient int channels;

    Channels(TableSchema schema, BucketLayout layout) {
      this.schema = schema;
      this.layout = layout;
    }

    @Override
    public void setup(int count) {
      channels = count;
      router = new BucketRouter(schema, layout);
    }

    @Override
    public int channel(InternalRow row) {
      router.at(row);
      return ChannelComputer.select(router.partition(), router.bucket(), channels);
    }

    @Override
    public String toString() {
      return "shuffle by each partition's buckets";
    }
  }
}
