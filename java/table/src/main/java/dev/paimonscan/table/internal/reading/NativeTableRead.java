package dev.paimonscan.table.internal.reading;

import static dev.paimonscan.table.internal.reading.FallbackReader.unchecked;
import static java.util.Collections.singletonList;

import dev.paimonscan.Descriptor;
import dev.paimonscan.ScanException;
import dev.paimonscan.ScanException.Unavailable;
import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.table.MetadataSplit;
import dev.paimonscan.table.ReadMetrics;
import dev.paimonscan.table.TableHost;
import dev.paimonscan.table.internal.builder.Query;
import dev.paimonscan.table.internal.builder.Settings;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.descriptor.DescriptorJson;
import dev.paimonscan.table.internal.descriptor.SplitBytes;
import dev.paimonscan.table.internal.rows.BlobColumns;
import dev.paimonscan.table.internal.rows.ColumnShape;
import dev.paimonscan.table.internal.rows.HeapColumn;
import dev.paimonscan.table.internal.storage.StorageOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.metrics.MetricRegistry;
import org.apache.paimon.reader.ReadBatchSizer;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.RowType;

/** Opens native readers, and Paimon's for the splits that ours fail on. */
public final class NativeTableRead implements TableRead {
  private final Table table;
  private final Query query;
  private final RowType readType;
  private final boolean strict;
  private final Settings settings;
  private final TableRead stock;

  private boolean executeFilter;
  private volatile IOManager ioManager;
  private volatile ReadMetrics metrics;

  /** At most one of these two is set, from the first split on. */
  private Prepared prepared;

  private ScanException refusal;

  public NativeTableRead(Table table, Query query, RowType readType, boolean strict) {
    this.table = table;
    this.query = query;
    this.readType = readType;
    this.strict = strict;
    settings = new Settings(table);
    stock = new PaimonsRead(table, query, readType);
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
      return prepare().open(split);
    }
    RecordReader<InternalRow> ours;
    try {
      ours = prepare().open(split);
    } catch (RuntimeException | Error failure) {
      if (!hasFallback(split)) {
        throw failure;
      }
      return fallBack(split, Fallbacks.reason(failure).orElseThrow(() -> unchecked(failure)));
    }
    return hasFallback(split) ? new FallbackReader(ours, reason -> fallBack(split, reason)) : ours;
  }

  /** Paimon can only read a whole metadata table, which would repeat the rows of other splits. */
  private static boolean hasFallback(Split split) {
    return !(split instanceof MetadataSplit) || ((MetadataSplit) split).whole;
  }

  @Override
  public RecordReader<InternalRow> createReader(List<Split> splits) throws IOException {
    if (strict) {
      return prepare().open(splits);
    }
    RecordReader<InternalRow> all;
    try {
      all = new SplitsReader(prepare().open(splits), splits, this::openAgain);
    } catch (RuntimeException | Error ofSomeSplit) {
      if (!Fallbacks.reason(ofSomeSplit).isPresent()) {
        throw ofSomeSplit;
      }
      all = TableRead.super.createReader(splits);
    }
    return query.limit() != null && query.filter == null
        ? new LimitedReader(all, query.limit())
        : all;
  }

  private RecordReader<InternalRow> openAgain(Split split, boolean mayFallBack) throws IOException {
    return mayFallBack ? createReader(split) : prepare().open(split);
  }

  private RecordReader<InternalRow> fallBack(Split split, String reason) throws IOException {
    Fallbacks.record(table.name(), reason);
    if (metrics != null) {
      metrics.addFallback(reason);
    }
    return stock.createReader(split);
  }

  /** Whether the capability check passes. */
  public boolean isNative(Split split) {
    try {
      Prepared ready = prepare();
      ready.check(singletonList(split), singletonList(SplitBytes.of(split, ready.parts)));
      return true;
    } catch (RuntimeException | Error failure) {
      Fallbacks.reason(failure).orElseThrow(() -> unchecked(failure));
      return false;
    }
  }

  public Optional<String> whyUnprepared() {
    try {
      new Prepared().descriptors.values().forEach(Descriptor::close);
      return Optional.empty();
    } catch (RuntimeException | Error failure) {
      return Optional.of(Fallbacks.reason(failure).orElseThrow(() -> unchecked(failure)));
    }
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

  /** What all splits share. The native descriptors are freed once this is unreachable. */
  private final class Prepared {
    private final TableParts parts;
    private final StorageOptions storage;
    private final ColumnShape shape;
    private final DescriptorJson json;

    /**
     * By whether they ask for each row's file and position, which a merge would only leave NULL.
     */
    private final Map<Boolean, Descriptor> descriptors = new HashMap<>();

    /** The query's limit, if every returned row counts toward it. */
    private final long limit;

    Prepared() {
      if (!settings.isNative && !strict) {
        throw new Unsupported(Settings.SWITCHED_OFF);
      }
      parts = new TableParts(table);
      parts.checkDecorators();
      json = new DescriptorJson(parts, query, readType, executeFilter);
      // Under a mask Paimon tests the masked values itself, since an engine may take the filter as
      // done.
      if (json.inexactBecause != null && (executeFilter || parts.needsAuthorization())) {
        throw new Unsupported(json.inexactBecause + ", which only Paimon evaluates");
      }
      limit = query.limit() == null || json.inexactBecause != null ? Long.MAX_VALUE : query.limit();
      storage = new StorageOptions(parts.own);
      BlobColumns blobs = new BlobColumns(parts.own);
      json.putBlobDescriptors(blobs.references);
      shape = ColumnShape.ofBatch(readType, blobs);
      descriptor(DataFiles.mayPlaceAllRows(parts));
    }

    private synchronized Descriptor descriptor(boolean withPlaces) {
      return descriptors.computeIfAbsent(
          withPlaces, key -> Descriptor.parse(json.text(rowOutput(), withPlaces)));
    }

    private boolean hasPlaces(List<Split> splits) {
      return splits.stream().anyMatch(split -> DataFiles.mayPlaceRows(parts, split));
    }

    NativeReader open(Split split) {
      return scan(singletonList(split), singletonList(SplitBytes.of(split, parts)));
    }

    GroupedReader open(List<Split> splits) {
      return new GroupedReader(splits, parts, this::check, this::scan, limit);
    }

    private void check(List<Split> splits, List<byte[]> bytes) {
      ScanOptions served = ScanOptions.defaults().withHost(new TableHost(parts.own, storage));
      descriptor(hasPlaces(splits)).open(bytes, storage.lastSeen(), served).close();
    }

    private NativeReader scan(List<Split> splits, List<byte[]> bytes) {
      ScanOptions spilling = settings.scanOptions().withSpillFolder(spillFolder());
      ScanOptions served = spilling.withHost(new TableHost(parts.own, storage));
      DataFiles files = hasPlaces(splits) ? new DataFiles(parts, splits) : null;
      return new NativeReader(
          descriptor(files != null).open(bytes, storage.lastSeen(), served),
          shape,
          files,
          settings.reusesArrays,
          metrics);
    }
  }

  /** An engine's folders are often on several disks, so each reader takes any of them. */
  private Path spillFolder() {
    String[] folders = ioManager == null ? null : ioManager.tempDirs();
    String usual =
        folders == null || folders.length == 0
            ? System.getProperty("java.io.tmpdir")
            : folders[ThreadLocalRandom.current().nextInt(folders.length)];
    return settings.spillFolder == null ? Paths.get(usual) : settings.spillFolder;
  }

  /** The Arrow types that {@link HeapColumn} reads, all of which are lossless. */
  private static Map<String, Object> rowOutput() {
    Map<String, Object> output = new LinkedHashMap<>();
    output.put("strings", "binary-dictionary");
    output.put("decimals", "narrow");
    output.put("timestamps", "exact");
    output.put("maps", "list");
    output.put("rowKind", true);
    return output;
  }
}
