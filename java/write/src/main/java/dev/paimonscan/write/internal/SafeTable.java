package dev.paimonscan.write.internal;

import dev.paimonscan.write.internal.buckets.BucketLayout;
import dev.paimonscan.write.internal.buckets.CountedCommit;
import dev.paimonscan.write.internal.buckets.CountedWrite;
import dev.paimonscan.write.internal.buckets.PartitionKeys;
import dev.paimonscan.write.internal.exact.ExactMerges;
import dev.paimonscan.write.internal.exact.RescaledDeletes;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.operation.FileStoreWrite;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.BucketSpec;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.BatchWriteBuilderImpl;
import org.apache.paimon.table.sink.RowKeyExtractor;
import org.apache.paimon.table.sink.SinkRecord;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.table.sink.WriteSelector;

/**
 * A table whose writers are exact, and whose writers and committers heed each partition's count.
 *
 * <p>Engines shuffle rows by the count that they see here. With a layout that is {@link
 * BucketLayout#commonDivisor}, so that each real bucket still has one task.
 */
final class SafeTable extends WriteLine.Table {
  private static final long serialVersionUID = 1L;
  private static final String DYNAMIC_OVERWRITE = CoreOptions.DYNAMIC_PARTITION_OVERWRITE.key();

  /** The end of the option's name in every release. */
  private static final String LAST_SAFE_SNAPSHOT = ".last-safe-snapshot";

  /** What the table is used for. Paimon's own jobs show that only by the copies that they make. */
  private enum Job {
    UNKNOWN,
    /** It writes rows, and has read the counts. */
    ROWS,
    /** It has just set the last safe snapshot. A rescale does so, and then copies the schema. */
    GUARDING,
    RESCALE,
    /** It compacts postponed buckets, or commits the rescale that Spark's insert runs on them. */
    POSTPONED
  }

  /** Paimon's jobs on postponed buckets make copies that look fixed, and check their own counts. */
  private final boolean fixed;

  private final Job job;

  /** {@code null} if every partition is taken to have the table's count. */
  private final BucketLayout layout;

  private transient FileStoreTable shuffled;

  SafeTable(FileStoreTable table) {
    this(table, table.coreOptions().bucket() > 0, Job.UNKNOWN, null);
  }

  private SafeTable(FileStoreTable table, boolean fixed, Job job, BucketLayout layout) {
    super(table);
    this.fixed = fixed;
    this.job = job;
    this.layout = layout;
  }

  BucketLayout layout() {
    return layout == null ? BucketLayout.uniform(wrapped) : layout;
  }

  static void check(FileStoreTable table) {
    if (WriteOptions.hasGuardedBuckets(table)) {
      WriteLine.require();
    }
    ExactMerges.check(table);
  }

  SafeTable withCounts() {
    if (job == Job.ROWS) {
      return this;
    }
    if (!WriteLine.RECORDS_COUNTS || !isGuarded() || partitionKeys().isEmpty()) {
      return new SafeTable(wrapped, fixed, Job.ROWS, null);
    }
    WriteLine.require();
    BucketLayout read = BucketLayout.read(wrapped);
    return new SafeTable(wrapped, fixed, Job.ROWS, read.isUniform() ? null : read);
  }

  private boolean isGuarded() {
    return fixed && WriteOptions.hasGuardedBuckets(wrapped);
  }

  @Override
  protected SafeTable around(FileStoreTable copy) {
    boolean sameCounts =
        copy.coreOptions().bucket() == wrapped.coreOptions().bucket()
            && copy.coreOptions().branch().equals(wrapped.coreOptions().branch())
            && WriteOptions.hasGuardedBuckets(copy) == WriteOptions.hasGuardedBuckets(wrapped);
    return job == Job.ROWS && sameCounts || job == Job.RESCALE
        ? new SafeTable(copy, fixed, job, layout)
        : new SafeTable(copy, fixed, Job.UNKNOWN, null);
  }

  @Override
  public FileStoreTable copy(Map<String, String> options) {
    SafeTable copy = around(wrapped.copy(options));
    String only = options.size() == 1 ? options.keySet().iterator().next() : "";
    if (only.endsWith(LAST_SAFE_SNAPSHOT) && job == Job.UNKNOWN) {
      return new SafeTable(copy.wrapped, fixed, Job.GUARDING, null);
    }
    if (!fixed
        && options.size() == 3
        && options.containsKey(CoreOptions.BUCKET.key())
        && options.keySet().stream().anyMatch(key -> key.endsWith(LAST_SAFE_SNAPSHOT))
        && job != Job.RESCALE) {
      return new SafeTable(RescaledDeletes.prepare(copy.wrapped), false, Job.POSTPONED, null);
    }
    if (!only.equals(DYNAMIC_OVERWRITE)) {
      return copy;
    }
    // Paimon's Spark connector sets this as a write begins, and for each batch of a stream.
    check(copy.wrapped);
    return Boolean.parseBoolean(options.get(DYNAMIC_OVERWRITE))
        ? new SafeTable(copy.wrapped, fixed, Job.ROWS, null)
        : copy.withCounts();
  }

  @Override
  public FileStoreTable copy(TableSchema schema) {
    FileStoreTable copy = wrapped.copy(schema);
    if (layout != null && schema.numBuckets() == layout.commonDivisor()) {
      return around(BucketLayout.withCount(copy, layout.tableCount()));
    }
    return job == Job.GUARDING
        ? new SafeTable(RescaledDeletes.prepare(copy), fixed, Job.RESCALE, null)
        : around(copy);
  }

  private FileStoreTable shuffled() {
    if (shuffled == null) {
      shuffled = layout == null ? wrapped : BucketLayout.withCount(wrapped, layout.commonDivisor());
    }
    return shuffled;
  }

  @Override
  public Map<String, String> options() {
    return wrapped.options();
  }

  @Override
  public TableSchema schema() {
    return shuffled().schema();
  }

  @Override
  public CoreOptions coreOptions() {
    return shuffled().coreOptions();
  }

  @Override
  public BucketSpec bucketSpec() {
    return shuffled().bucketSpec();
  }

  @Override
  public RowKeyExtractor createRowKeyExtractor() {
    return shuffled().createRowKeyExtractor();
  }

  @Override
  public Optional<WriteSelector> newWriteSelector() {
    return shuffled().newWriteSelector();
  }

  @Override
  public BatchWriteBuilder newBatchWriteBuilder() {
    return layout == null ? new BatchWriteBuilderImpl(this) : new Batch(this);
  }

  @Override
  public TableWriteImpl<?> newWrite(String user) {
    return decorate(user, table -> table.newWrite(user));
  }

  @Override
  protected TableWriteImpl<?> decorate(
      String user, Function<FileStoreTable, TableWriteImpl<?>> open) {
    if (job == Job.ROWS) {
      check(wrapped);
    }
    // A rescale writes each key once, merged as it is read.
    Optional<ExactMerges> exact =
        job == Job.RESCALE ? Optional.empty() : ExactMerges.of(wrapped, user);
    boolean counted = isGuarded() && WriteLine.RECORDS_COUNTS;
    if (!exact.isPresent() && !counted) {
      return open.apply(wrapped);
    }
    WriteLine.require();
    return decorate(open.apply(exact.map(ExactMerges::stockTable).orElse(wrapped)), exact, counted);
  }

  private <T> TableWriteImpl<T> decorate(
      TableWriteImpl<T> stock, Optional<ExactMerges> exact, boolean counted) {
    FileStoreWrite<T> write = stock.getWrite();
    if (exact.isPresent()) {
      write = exact.get().decorate(write);
    }
    if (counted) {
      write = new CountedWrite<>(wrapped, layout(), stock.getWrite(), write).standIn();
    }
    RowKeyExtractor keys =
        layout == null ? wrapped.createRowKeyExtractor() : new PartitionKeys(schema(), layout);
    return new Front<>(wrapped, stock, write, keys, layout != null);
  }

  @Override
  public TableCommitImpl newCommit(String user) {
    if (fixed) {
      WriteLine.require();
      StoredOptions.beforeCommit(wrapped);
    }
    TableCommitImpl commit = wrapped.newCommit(user);
    if (isGuarded()) {
      WriteLine.checkCounts(wrapped, commit);
    }
    if (layout != null) {
      CountedCommit.stampDeletions(commit, layout);
    }
    if (job == Job.RESCALE || job == Job.POSTPONED) {
      RescaledDeletes.carry(wrapped, commit);
    }
    return commit;
  }

  /** Paimon's own front, which applies defaults and finds each row's kind, key and bucket. */
  private static final class Front<T> extends WriteLine.Front<T> {
    private final FileStoreWrite<T> stock;
    private final boolean choosesBuckets;

    Front(
        FileStoreTable table,
        TableWriteImpl<T> stock,
        FileStoreWrite<T> write,
        RowKeyExtractor keys,
        boolean choosesBuckets) {
      super(table, stock, write, keys);
      this.stock = stock.getWrite();
      this.choosesBuckets = choosesBuckets;
    }

    /** Engines cast the result to Paimon's class, to set it up and to ask for its open buckets. */
    @Override
    public FileStoreWrite<T> getWrite() {
      return stock;
    }

    /** With a layout, the bucket that an engine gives is only that of its shuffle. */
    @Override
    public SinkRecord writeAndReturn(InternalRow row, int bucket) throws Exception {
      return super.writeAndReturn(row, choosesBuckets ? -1 : bucket);
    }
  }

  /** An overwrite gives its partitions the table's count. */
  private static final class Batch extends BatchWriteBuilderImpl {
    private static final long serialVersionUID = 1L;

    private final SafeTable table;
    private BatchWriteBuilder overwrite;

    Batch(SafeTable table) {
      super(table);
      this.table = table;
    }

    @Override
    public BatchWriteBuilder withOverwrite(Map<String, String> partition) {
      BucketLayout uniform = BucketLayout.uniform(table.wrapped);
      overwrite =
          partition == null
              ? null
              : new BatchWriteBuilderImpl(new SafeTable(table.wrapped, true, Job.ROWS, uniform))
                  .withOverwrite(partition);
      return super.withOverwrite(partition);
    }

    @Override
    public BatchTableWrite newWrite() {
      return overwrite == null ? super.newWrite() : overwrite.newWrite();
    }
  }
}
