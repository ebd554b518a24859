package dev.paimonscan.flink;

import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.ReadMetrics;
import dev.paimonscan.table.internal.pieces.Pieces;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.metrics.MetricRegistry;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.InnerTableRead;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.RowType;

/**
 * Chooses the reader of each split.
 *
 * <p>A streaming source resumes a split by skipping a count of rows, and the job may resume on
 * Paimon's catalog. So there a split must give exactly the rows of Paimon's reader, in its order,
 * those that fail the filter included. The native reader therefore gets no filter and no limit, and
 * only the splits of which {@linkplain Pruning Paimon's filter would skip nothing}, or {@linkplain
 * WrongPruning would skip rows that match}. Where nobody counts, it gets the filter and may drop
 * any row that fails it.
 */
final class SourceRead implements InnerTableRead {
  private static final String MAY_SKIP_ROWS =
      "the filter may make Paimon skip rows, and a checkpoint must count as Paimon does";

  private final FileStoreTable table;
  private final ReadSite site;

  /** By the filter that each has, made at its first split. */
  private final Map<Predicate, TableRead> nativeReads = new HashMap<>();

  private TableRead paimonRead;

  private Predicate filter;
  private RowType readType;
  private boolean keepDeletes;
  private boolean wholeFilter;
  private IOManager spill;
  private MetricRegistry metrics;

  SourceRead(FileStoreTable table, ReadSite site) {
    this.table = table;
    this.site = site;
    readType = table.rowType();
    metrics = site.metrics;
    // This is when a catalog's decorators check privileges.
    table.newRead();
  }

  @Override
  public InnerTableRead withFilter(Predicate predicate) {
    filter = predicate;
    return changed();
  }

  @Override
  public InnerTableRead withReadType(RowType type) {
    readType = type;
    return changed();
  }

  @Override
  @SuppressWarnings("deprecation") // Its default throws.
  public InnerTableRead withProjection(int[] columns) {
    return columns == null ? this : withReadType(table.rowType().project(columns));
  }

  @Override
  public InnerTableRead forceKeepDelete() {
    keepDeletes = true;
    return changed();
  }

  @Override
  public TableRead executeFilter() {
    wholeFilter = true;
    return changed();
  }

  @Override
  public TableRead withIOManager(IOManager manager) {
    spill = manager;
    return changed();
  }

  @Override
  public InnerTableRead withMetricRegistry(MetricRegistry registry) {
    metrics = registry;
    return changed();
  }

  @Override
  public RecordReader<InternalRow> createReader(Split split) throws IOException {
    if (keepDeletes || !NativeTable.isSwitchedOn(table)) {
      return paimonRead().createReader(split);
    }
    if (wholeFilter) {
      return nativeRead(filter).createReader(split);
    }
    if (!site.everyRowMatters) {
      Predicate wide = RowFilters.widened(table, readType, filter, Pieces.whole(split));
      return nativeRead(wide).createReader(split);
    }
    if (!Pruning.maySkipRows(table, readType, filter, split)
        || WrongPruning.losesRows(table, readType, filter, split)) {
      return nativeRead(null).createReader(split);
    }
    if (metrics != null) {
      ReadMetrics.of(metrics, table.name()).addFallback(MAY_SKIP_ROWS);
    }
    return paimonRead().createReader(split);
  }

  private synchronized InnerTableRead changed() {
    nativeReads.clear();
    paimonRead = null;
    return this;
  }

  private synchronized TableRead paimonRead() {
    if (paimonRead == null) {
      InnerTableRead read = table.newRead().withFilter(filter).withReadType(readType);
      paimonRead = served(keepDeletes ? read.forceKeepDelete() : read);
      if (wholeFilter) {
        paimonRead.executeFilter();
      }
    }
    return paimonRead;
  }

  private synchronized TableRead nativeRead(Predicate exact) {
    return nativeReads.computeIfAbsent(
        exact,
        none -> {
          ReadBuilder builder = NativeReadBuilder.of(table).withReadType(readType);
          return served(
              exact == null
                  ? builder.newRead()
                  : builder.withFilter(exact).newRead().executeFilter());
        });
  }

  private TableRead served(TableRead read) {
    TableRead spilling = spill == null ? read : read.withIOManager(spill);
    return metrics == null ? spilling : spilling.withMetricRegistry(metrics);
  }
}
