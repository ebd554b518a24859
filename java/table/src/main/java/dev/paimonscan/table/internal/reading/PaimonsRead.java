package dev.paimonscan.table.internal.reading;

import dev.paimonscan.compat.Release;
import dev.paimonscan.table.MetadataSplit;
import dev.paimonscan.table.internal.builder.Query;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.descriptor.FilterJson;
import dev.paimonscan.table.internal.pieces.KeyRange;
import dev.paimonscan.table.internal.pieces.Piece;
import dev.paimonscan.table.internal.pieces.RowRange;
import dev.paimonscan.table.internal.planning.DataPlanning;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.metrics.MetricRegistry;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.reader.ReadBatchSizer;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;

/** Paimon's reader, for its own splits and for ours. */
public final class PaimonsRead implements TableRead {
  private final Table table;
  private final Query query;
  private final RowType readType;

  /** Made at once, since that is when Paimon checks privileges. */
  private final TableRead stock;

  private volatile boolean executeFilter;
  private volatile IOManager ioManager;

  public PaimonsRead(Table table, Query query, RowType readType) {
    this.table = table;
    this.query = query;
    this.readType = readType;
    stock =
        query
            .replay(table, query.filter, DataPlanning.mayLimit(query, table.partitionKeys()))
            .newRead();
  }

  @Override
  public TableRead withMetricRegistry(MetricRegistry registry) {
    stock.withMetricRegistry(registry);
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
  public TableRead executeFilter() {
    stock.executeFilter();
    executeFilter = true;
    return this;
  }

  @Override
  public RecordReader<InternalRow> createReader(Split split) throws IOException {
    if (split instanceof MetadataSplit) {
      return stock.createReader(query.replay(table, query.filter, false).newScan().plan());
    }
    Set<String> unread = new LinkedHashSet<>();
    if (executeFilter && Release.hostIsBefore(Release.V2_1)) {
      // These releases skip a filter that tests a column which is not read.
      FilterJson.addColumns(query.filter, unread);
    }
    if (split instanceof Piece) {
      return narrowed(ofPiece((Piece) split, unread));
    }
    RowType wider = with(unread);
    return wider.getFieldCount() == readType.getFieldCount()
        ? stock.createReader(split)
        : narrowed(read(wider, query.filter).createReader(split));
  }

  private RecordReader<InternalRow> ofPiece(Piece piece, Set<String> unread) throws IOException {
    if (!piece.isByKeys) {
      return ofRows(piece, with(unread));
    }
    KeyRange range = new KeyRange(new TableParts(table).own, piece);
    unread.addAll(range.columns());
    List<Predicate> tests = new ArrayList<>(PredicateBuilder.splitAnd(query.filter));
    tests.addAll(range.hints());
    RowType wider = with(unread);
    TableRead read = read(wider, tests.isEmpty() ? null : PredicateBuilder.and(tests));
    return read.createReader(piece.whole).filter(range.test(wider)::test);
  }

  private RecordReader<InternalRow> ofRows(Piece piece, RowType wider) throws IOException {
    if (!Release.hostIsBefore(Release.V2_0)) {
      return RowRange.read(piece, read(wider, query.filter));
    }
    // Older readers miscount positions once a filter has made them skip a page.
    RecordReader<InternalRow> all = RowRange.read(piece, read(wider, null));
    if (!executeFilter || query.filter == null) {
      return all;
    }
    ProjectedRow asInTable =
        ProjectedRow.from(
            table.rowType().getFieldNames().stream().mapToInt(wider::getFieldIndex).toArray());
    return all.filter(row -> query.filter.test(asInTable.replaceRow(row)));
  }

  /** The read type, and after it those of the columns that it lacks. */
  private RowType with(Set<String> columns) {
    List<DataField> fields = new ArrayList<>(readType.getFields());
    columns.stream()
        .filter(name -> !readType.containsField(name))
        .forEach(name -> fields.add(table.rowType().getField(name)));
    return new RowType(fields);
  }

  private TableRead read(RowType type, Predicate filter) {
    TableRead read = query.replay(table, filter, false).withReadType(type).newRead();
    if (ioManager != null) {
      read.withIOManager(ioManager);
    }
    return executeFilter ? read.executeFilter() : read;
  }

  private RecordReader<InternalRow> narrowed(RecordReader<InternalRow> wider) {
    ProjectedRow row = ProjectedRow.from(IntStream.range(0, readType.getFieldCount()).toArray());
    return wider.transform(row::replaceRow);
  }
}
