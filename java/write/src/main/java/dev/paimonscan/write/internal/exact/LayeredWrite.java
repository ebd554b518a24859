package dev.paimonscan.write.internal.exact;

import dev.paimonscan.write.internal.WriteOptions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BlobConsumer;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.memory.MemoryPoolFactory;
import org.apache.paimon.mergetree.compact.CompactRewriterFactory;
import org.apache.paimon.metrics.MetricGroup;
import org.apache.paimon.metrics.MetricRegistry;
import org.apache.paimon.operation.AbstractFileStoreWrite;
import org.apache.paimon.operation.FileStoreWrite;
import org.apache.paimon.operation.WriteRestore;
import org.apache.paimon.options.MemorySize;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;

/**
 * Deals records to their buckets' layers, within one budget, and drains those when Paimon flushes.
 */
final class LayeredWrite implements FileStoreWrite<KeyValue> {
  private static final String BUFFER_OPTION = WriteOptions.EXACT_MERGE + ".buffer-size";

  private final FileStoreTable table;
  private final FileStoreWrite<KeyValue> stock;
  private final MergeRules rules;
  private final Normalizer normalizer;
  private final Folder folder;
  private final StoredSequences sequences;
  private final long budget;
  private final boolean keepsDeletes;
  private final Map<BinaryRow, Map<Integer, Bucket>> buckets = new HashMap<>();
  private final Map<Long, TableSchema> schemas = new HashMap<>();

  private Bucket last;
  private IOManager ownSpill;
  private boolean hasSpill;
  private MetricGroup metrics;
  private long bytes;
  private int depth;
  private volatile int lastDepth;
  private volatile int greatestDepth;

  LayeredWrite(FileStoreTable table, FileStoreWrite<KeyValue> stock) {
    this.table = table;
    this.stock = stock;
    rules = new MergeRules(table);
    normalizer = new Normalizer(table, rules);
    folder = new Folder(table, rules);
    sequences = new StoredSequences(table, stock, rules);
    budget = budget(table.options().getOrDefault(BUFFER_OPTION, "128 mb"));
    // With deletion vectors, readers take the files of higher levels as they are.
    keepsDeletes = rules.retracts && !table.coreOptions().deletionVectorsEnabled();
    if (keepsDeletes) {
      stock.withCompactRewriterFactory((partition, bucket, own) -> new KeptDeletes(own));
    }
  }

  private static long budget(String size) {
    try {
      return MemorySize.parse(size).getBytes();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The option " + BUFFER_OPTION + " is '" + size + "', not a size such as 128 mb", e);
    }
  }

  @Override
  public void write(BinaryRow partition, int number, KeyValue record) throws Exception {
    write(partition, number, 0, record);
  }

  @Override
  public void write(BinaryRow partition, int number, int totalBuckets, KeyValue record)
      throws Exception {
    InternalRow row = normalizer.apply(record.valueKind(), record.value());
    if (row == null) {
      return;
    }
    Bucket bucket = bucket(partition, number, false);
    bucket.totalBuckets = totalBuckets;
    bytes -= bucket.bytes();
    bucket.write(record.replaceValue(row));
    bytes += bucket.bytes();
    if (bytes > budget) {
      Bucket largest = bucket;
      for (Bucket other : all()) {
        largest = other.bytes() > largest.bytes() ? other : largest;
      }
      drain(largest);
      largest.flush();
    }
  }

  @Override
  public void compact(BinaryRow partition, int number, boolean full) throws Exception {
    provideSpill();
    Bucket bucket = buckets.getOrDefault(partition, Collections.emptyMap()).get(number);
    if (bucket != null) {
      drain(bucket);
    }
    stock.compact(partition, number, full);
  }

  @Override
  public List<CommitMessage> prepareCommit(boolean wait, long identifier) throws Exception {
    for (Bucket bucket : all()) {
      drain(bucket);
    }
    lastDepth = depth;
    depth = 0;
    List<CommitMessage> messages = stock.prepareCommit(wait, identifier);
    // Paimon closes a bucket's writer once its files are committed, and so can be found again.
    Map<BinaryRow, List<Integer>> open = ((AbstractFileStoreWrite<?>) stock).getActiveBuckets();
    last = null;
    buckets.keySet().retainAll(open.keySet());
    buckets.forEach((partition, own) -> own.keySet().retainAll(open.get(partition)));
    bytes = all().stream().mapToLong(Bucket::bytes).sum();
    return messages;
  }

  @Override
  public List<State<KeyValue>> checkpoint() {
    try {
      for (Bucket bucket : all()) {
        drain(bucket);
      }
    } catch (Exception e) {
      throw new IllegalStateException("Cannot write the held records of " + table.name(), e);
    }
    return stock.checkpoint();
  }

  @Override
  public void restore(List<State<KeyValue>> states) {
    provideSpill();
    stock.restore(states);
    // Its files may not be committed yet, so no scan would find them.
    ((AbstractFileStoreWrite<?>) stock)
        .getActiveBuckets()
        .forEach(
            (partition, numbers) -> numbers.forEach(number -> bucket(partition, number, true)));
  }

  @Override
  public void notifyNewFiles(
      long snapshot, BinaryRow partition, int number, List<DataFileMeta> files) {
    provideSpill();
    stock.notifyNewFiles(snapshot, partition, number, files);
  }

  @Override
  public void close() throws Exception {
    buckets.clear();
    last = null;
    try (IOManager own = ownSpill) {
      stock.close();
    } finally {
      if (metrics != null) {
        metrics.close();
      }
    }
  }

  private void drain(Bucket bucket) throws Exception {
    bytes -= bucket.bytes();
    depth = Math.max(depth, bucket.drain());
    greatestDepth = Math.max(greatestDepth, depth);
    bytes += bucket.bytes();
  }

  private List<Bucket> all() {
    List<Bucket> all = new ArrayList<>();
    buckets.values().forEach(partition -> all.addAll(partition.values()));
    return all;
  }

  private Bucket bucket(BinaryRow partition, int number, boolean restored) {
    if (last != null && last.is(partition, number)) {
      return last;
    }
    Map<Integer, Bucket> own = buckets.get(partition);
    if (own == null) {
      own = new HashMap<>();
      buckets.put(partition.copy(), own);
    }
    Bucket bucket = own.get(number);
    if (bucket == null) {
      provideSpill();
      bucket =
          new Bucket(
              stock,
              partition.copy(),
              number,
              folder,
              sequences,
              stored(partition, number, restored));
      own.put(number, bucket);
      bytes += bucket.bytes();
    }
    last = bucket;
    return bucket;
  }

  private Ceiling stored(BinaryRow partition, int number, boolean restored) {
    Ceiling ceiling =
        new Ceiling(rules.foldsUpserts ? rules.orderedGroups : Collections.emptyList());
    if (!rules.foldsUpserts || rules.orderedGroups.isEmpty()) {
      return ceiling;
    }
    List<DataFileMeta> files = new ArrayList<>();
    if (restored) {
      if (!sequences.knowsFiles()) {
        return ceiling.unknown();
      }
      files.addAll(sequences.files(partition, number));
    } else {
      table
          .store()
          .newScan()
          .withPartitionBucket(partition, number)
          .plan()
          .files()
          .forEach(entry -> files.add(entry.file()));
    }
    ceiling.raise(files, id -> schemas.computeIfAbsent(id, table.schemaManager()::schema));
    return ceiling;
  }

  /** Lookup compaction, which exactness asks of most tables, fails without a temporary folder. */
  private void provideSpill() {
    if (!hasSpill && table.coreOptions().needLookup()) {
      ownSpill = IOManager.create(System.getProperty("java.io.tmpdir"));
      withIOManager(ownSpill);
    }
  }

  @Override
  public FileStoreWrite<KeyValue> withIOManager(IOManager spill) {
    hasSpill = spill != null;
    stock.withIOManager(spill);
    return this;
  }

  @Override
  public FileStoreWrite<KeyValue> withMetricRegistry(MetricRegistry registry) {
    stock.withMetricRegistry(registry);
    if (registry != null) {
      metrics = registry.createTableMetricGroup("exactMerge", table.name());
      metrics.gauge("lastCommitDepth", () -> lastDepth);
      metrics.gauge("maxDepth", () -> greatestDepth);
      metrics.gauge("bufferedBytes", () -> bytes);
    }
    return this;
  }

  @Override
  public FileStoreWrite<KeyValue> withCompactRewriterFactory(CompactRewriterFactory factory) {
    stock.withCompactRewriterFactory(
        (partition, bucket, own) ->
            factory.create(partition, bucket, keepsDeletes ? new KeptDeletes(own) : own));
    return this;
  }

  @Override
  public void withIgnorePreviousFiles(boolean ignore) {
    stock.withIgnorePreviousFiles(ignore);
  }

  @Override
  public FileStoreWrite<KeyValue> withWriteRestore(WriteRestore restore) {
    stock.withWriteRestore(restore);
    return this;
  }

  @Override
  public FileStoreWrite<KeyValue> withMemoryPoolFactory(MemoryPoolFactory pool) {
    stock.withMemoryPoolFactory(pool);
    return this;
  }

  @Override
  public FileStoreWrite<KeyValue> withBlobConsumer(BlobConsumer consumer) {
    stock.withBlobConsumer(consumer);
    return this;
  }

  @Override
  public void withIgnoreNumBucketCheck(boolean ignore) {
    stock.withIgnoreNumBucketCheck(ignore);
  }

  @Override
  public void withCompactExecutor(ExecutorService executor) {
    stock.withCompactExecutor(executor);
  }
}
