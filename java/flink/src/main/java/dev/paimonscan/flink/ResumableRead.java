package dev.paimonscan.flink;

import dev.paimonscan.table.EngineFilters;
import dev.paimonscan.table.NativeReadBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.metrics.MetricRegistry;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.InnerTableRead;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.RowType;

/**
 * Flink resumes a split by skipping a count of rows, so that count must mean the same to either
 * reader. Both therefore get only the filters that they apply exactly, and neither gets a limit.
 */
final class ResumableRead implements InnerTableRead {
  private final FileStoreTable table;
  private final boolean nativeEnabled;

  private Predicate filter;
  private RowType readType;
  private boolean keepDeletes;
  private boolean wholeFilter;
  private IOManager spill;
  private MetricRegistry metrics;

  /** Made at the first split of its kind. */
  private TableRead ofStates;

  private TableRead ofChanges;

  ResumableRead(FileStoreTable table, boolean nativeEnabled) {
    this.table = table;
    this.nativeEnabled = nativeEnabled;
    readType = table.rowType();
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
    return readOf(split).createReader(split);
  }

  private synchronized InnerTableRead changed() {
    ofStates = null;
    ofChanges = null;
    return this;
  }

  private synchronized TableRead readOf(Split split) {
    // An update that leaves a value filter must still arrive, or the old row would stay.
    boolean keysOnly =
        !table.primaryKeys().isEmpty()
            && (!(split instanceof DataSplit) || ((DataSplit) split).isStreaming());
    if (keysOnly) {
      return ofChanges = ofChanges != null ? ofChanges : newRead(table.primaryKeys());
    }
    return ofStates = ofStates != null ? ofStates : newRead(readType.getFieldNames());
  }

  private TableRead newRead(List<String> filterable) {
    Predicate exact = wholeFilter ? filter : exactPart(filterable);
    TableRead read;
    if (keepDeletes) {
      read = table.newRead().forceKeepDelete().withReadType(readType).withFilter(exact);
    } else {
      ReadBuilder builder = nativeEnabled ? NativeReadBuilder.of(table) : table.newReadBuilder();
      builder = builder.withReadType(readType);
      read = (exact == null ? builder : builder.withFilter(exact)).newRead();
    }
    read = spill == null ? read : read.withIOManager(spill);
    read = metrics == null ? read : read.withMetricRegistry(metrics);
    return read.executeFilter();
  }

  /** Paimon applies no filter on a column that it does not return. */
  private Predicate exactPart(List<String> filterable) {
    List<String> columns = new ArrayList<>(filterable);
    columns.retainAll(readType.getFieldNames());
    List<Predicate> parts = new ArrayList<>(PredicateBuilder.splitAnd(filter));
    parts.removeIf(part -> !EngineFilters.meansTheSame(part, columns));
    return parts.isEmpty() ? null : PredicateBuilder.and(parts);
  }
}
