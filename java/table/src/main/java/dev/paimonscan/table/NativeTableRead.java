package dev.paimonscan.table;

import dev.paimonscan.Descriptor;
import dev.paimonscan.ScanException;
import dev.paimonscan.ScanException.Unavailable;
import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.ScanOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.metrics.MetricRegistry;
import org.apache.paimon.options.MemorySize;
import org.apache.paimon.options.Options;
import org.apache.paimon.reader.ReadBatchSizer;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;

/** Opens native readers, and Paimon's for the splits that are refused. */
final class NativeTableRead implements TableRead {
  static final String MEMORY_OPTION = "paimon-scan.memory";
  private static final String BATCH_ROWS_OPTION = "paimon-scan.batch-rows";
  private static final String THREADS_OPTION = "paimon-scan.threads";
  private static final String REUSE_OPTION = "paimon-scan.reuse-arrays";
  static final String SPILL_OPTION = "paimon-scan.spill-folder";
  private static final String DUMP_OPTION = "paimon-scan.dump-folder";
  private static final String QUERY_ID_OPTION = "paimon-scan.query-id";

  private final Table table;
  private final Query query;
  private final RowType readType;
  private final boolean strict;

  /** Made at once, since that is when Paimon checks privileges. */
  private final TableRead stock;

  private boolean executeFilter;
  private volatile IOManager ioManager;
  private volatile ReadMetrics metrics;

  /** At most one of these two is set, from the first split on. */
  private Prepared prepared;

  private ScanException refusal;

  NativeTableRead(Table table, Query query, RowType readType, boolean strict) {
    this.table = table;
    this.query = query;
    this.readType = readType;
    this.strict = strict;
    stock =
        query
            .replay(table, query.filter, DataPlanning.mayLimit(query, table.partitionKeys()))
            .newRead();
  }

  @Override
  public TableRead withMetricRegistry(MetricRegistry registry) {
    stock.withMetricRegistry(registry);
    metrics = registry == null ? null : ReadMetrics.of(registry, table.name());
    return this;
  }

  @Override
  public TableRead withIOManager(IOManager ioManager) {
    stock.withIOManager(ioManager);
    this.ioManager = ioManager;
    return this;
  }

  @Override
  public TableRead withReadBatchSizer(ReadBatchSizer sizer) {
    stock.withReadBatchSizer(sizer);
    return this;
  }

  @Override
  public synchronized TableRead executeFilter() {
    stock.executeFilter();
    if (!executeFilter) {
      executeFilter = true;
      prepared = null;
      refusal = null;
    }
    return this;
  }

  @Override
  public RecordReader<InternalRow> createReader(Split split) throws IOException {
    if (strict) {
      return prepare().open(Collections.singletonList(split));
    }
    try {
      return new FallbackReader(
          prepare().open(Collections.singletonList(split)), reason -> fallBack(split, reason));
    } catch (Unsupported | Unavailable reason) {
      return fallBack(split, reason);
    }
  }

  @Override
  public RecordReader<InternalRow> createReader(List<Split> splits) throws IOException {
    if (strict) {
      return prepare().open(splits);
    }
    RecordReader<InternalRow> all;
    try {
      all = new SplitsReader(prepare().open(splits), splits, this::openAgain);
    } catch (Unsupported | Unavailable someSplit) {
      all = TableRead.super.createReader(splits);
    }
    return query.limit() != null && query.filter == null
        ? new LimitedReader(all, query.limit())
        : all;
  }

  private RecordReader<InternalRow> openAgain(Split split, boolean mayFallBack) throws IOException {
    return mayFallBack ? createReader(split) : prepare().open(Collections.singletonList(split));
  }

  private RecordReader<InternalRow> fallBack(Split split, ScanException reason) throws IOException {
    if (split instanceof MetadataSplit && !((MetadataSplit) split).whole) {
      // Paimon can only read the whole table, which would repeat the rows of the other splits.
      throw reason;
    }
    Fallbacks.record(table.name(), reason.getMessage());
    if (metrics != null) {
      metrics.addFallback(reason.getMessage());
    }
    if (split instanceof MetadataSplit) {
      return stock.createReader(query.replay(table, query.filter, false).newScan().plan());
    }
    if (executeFilter && PaimonRelease.hostIsBefore(PaimonRelease.V2_1)) {
      return filterWithUnreadColumns(split);
    }
    return stock.createReader(split);
  }

  /** These releases skip a filter that tests a column which is not read, so it is read. */
  private RecordReader<InternalRow> filterWithUnreadColumns(Split split) throws IOException {
    Set<String> unread = new LinkedHashSet<>();
    DataPlanning.addColumns(query.filter, unread);
    unread.removeAll(readType.getFieldNames());
    if (unread.isEmpty()) {
      return stock.createReader(split);
    }
    List<DataField> fields = new ArrayList<>(readType.getFields());
    unread.forEach(name -> fields.add(table.rowType().getField(name)));
    TableRead wider =
        query.replay(table, query.filter, false).withReadType(new RowType(fields)).newRead();
    if (ioManager != null) {
      wider.withIOManager(ioManager);
    }
    ProjectedRow narrowed =
        ProjectedRow.from(IntStream.range(0, readType.getFieldCount()).toArray());
    return wider.executeFilter().createReader(split).transform(narrowed::replaceRow);
  }

  private synchronized Prepared prepare() {
    if (prepared == null && refusal == null) {
      try {
        prepared = new Prepared();
      } catch (Unsupported | Unavailable reason) {
        refusal = reason;
      }
    }
    if (refusal != null) {
      throw refusal;
    }
    return prepared;
  }

  /** What all splits share. The native descriptor is freed once this is unreachable. */
  private final class Prepared {
    private final TableParts parts;
    private final StorageOptions storage;
    private final ScanOptions options;
    private final ColumnShape shape;
    private final boolean reusesArrays;
    private final Descriptor descriptor;

    Prepared() {
      PaimonRelease.host();
      parts = new TableParts(table);
      parts.checkDecorators();
      DescriptorJson json = new DescriptorJson(parts, query, readType, executeFilter);
      // Under a mask Paimon tests the masked values itself, since an engine may take the filter as
      // done.
      if (json.inexactBecause != null && (executeFilter || parts.needsAuthorization())) {
        throw new Unsupported(json.inexactBecause + ", which only Paimon evaluates");
      }
      storage = new StorageOptions(parts.own);
      options = scanOptions(parts.own.options());
      reusesArrays = Options.fromMap(parts.own.options()).getBoolean(REUSE_OPTION, true);
      shape = ColumnShape.ofBatch(readType);
      descriptor = Descriptor.parse(json.text(rowOutput()));
    }

    NativeReader open(List<Split> splits) {
      List<byte[]> bytes = new ArrayList<>(splits.size());
      for (Split split : splits) {
        bytes.add(SplitBytes.of(split, parts));
      }
      ScanOptions spilling = options.withSpillFolder(spillFolder(parts.own.options()));
      ScanOptions served = spilling.withHost(new TableHost(parts.own, storage));
      return new NativeReader(
          descriptor.open(bytes, storage.with(null), served), shape, reusesArrays, metrics);
    }
  }

  /** An engine's folders are often on several disks, so each reader takes any of them. */
  private Path spillFolder(Map<String, String> tableOptions) {
    String[] folders = ioManager == null ? null : ioManager.tempDirs();
    String usual =
        folders == null || folders.length == 0
            ? System.getProperty("java.io.tmpdir")
            : folders[ThreadLocalRandom.current().nextInt(folders.length)];
    return Paths.get(tableOptions.getOrDefault(SPILL_OPTION, usual));
  }

  /** The Arrow types that {@link HeapColumn} reads, all of which are lossless. */
  private static Map<String, Object> rowOutput() {
    Map<String, Object> output = new LinkedHashMap<>();
    output.put("strings", "binary");
    output.put("decimals", "narrow");
    output.put("timestamps", "struct");
    output.put("maps", "list");
    output.put("rowKind", true);
    return output;
  }

  static ScanOptions scanOptions(Map<String, String> tableOptions) {
    ScanOptions options = ScanOptions.defaults();
    for (String key : new String[] {MEMORY_OPTION, BATCH_ROWS_OPTION, THREADS_OPTION}) {
      String value = tableOptions.get(key);
      try {
        if (value != null && key.equals(MEMORY_OPTION)) {
          options = options.withMemoryBytes(MemorySize.parse(value).getBytes());
        } else if (value != null) {
          int count = Integer.parseInt(value.trim());
          options =
              key.equals(THREADS_OPTION)
                  ? options.withThreads(count)
                  : options.withBatchRows(count);
        }
      } catch (IllegalArgumentException e) {
        throw new ScanException.Invalid("the option " + key + " cannot be '" + value + "'");
      }
    }
    if (tableOptions.containsKey(DUMP_OPTION)) {
      options = options.withDumpFolder(Paths.get(tableOptions.get(DUMP_OPTION)));
    }
    if (tableOptions.containsKey(QUERY_ID_OPTION)) {
      options = options.withQueryId(tableOptions.get(QUERY_ID_OPTION));
    }
    return options;
  }
}
