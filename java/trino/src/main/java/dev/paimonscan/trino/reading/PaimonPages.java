package dev.paimonscan.trino.reading;

import dev.paimonscan.compat.OwnOptions;
import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.internal.pieces.Pieces;
import dev.paimonscan.table.internal.planning.SoundBounds;
import dev.paimonscan.trino.handles.ScanSplit;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.connector.MemoryContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateVisitor;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.IOUtils;
import org.apache.paimon.utils.InstantiationUtil;
import org.apache.paimon.utils.ProjectedRow;

/**
 * A split that Paimon's reader reads. That only prunes by a filter, so the rows are tested here.
 */
final class PaimonPages implements Pages {
  /** Under a filter that few rows pass, Trino gets its thread back after so many. */
  private static final int MOST_ROWS = 16_384;

  private final RowBlocks[] columns;
  private final PageBuilder page;
  private final MemoryContext memory;
  private final Predicate filter;
  private final ProjectedRow asInTable;
  private final IOManager spills;
  private final RecordReader<InternalRow> reader;
  private RecordReader.RecordIterator<InternalRow> batch;
  private boolean ended;

  PaimonPages(TaskScan scan, ScanSplit split, MemoryContext memory)
      throws IOException, ClassNotFoundException {
    this.memory = memory;
    Table table = scan.paimonsShare().table();
    filter = scan.paimonsShare().filter();
    page = new PageBuilder(scan.columnTypes);
    columns = new RowBlocks[scan.columnTypes.size()];
    Arrays.setAll(columns, i -> new RowBlocks(scan.readType.getTypeAt(i), scan.columnTypes.get(i)));

    List<DataField> fields = new ArrayList<>(scan.readType.getFields());
    Split paimons =
        InstantiationUtil.deserializeObject(split.forPaimon(), getClass().getClassLoader());
    ReadBuilder builder = NativeReadBuilder.of(table);
    if (filter != null) {
      // Paimon's ORC reader skips matching rows by tests of zoned times, old dates and some text.
      if (!SoundBounds.mayHoldOrc(paimons)) {
        builder.withFilter(filter);
      }
      PredicateVisitor.collectFieldNames(filter).stream()
          .filter(name -> !scan.readType.containsField(name))
          .forEach(name -> fields.add(table.rowType().getField(name)));
    }
    RowType read = new RowType(fields);
    asInTable =
        ProjectedRow.from(
            table.rowType().getFieldNames().stream().mapToInt(read::getFieldIndex).toArray());
    spills =
        IOManager.create(
            scan.setup
                .settings()
                .getOrDefault(OwnOptions.SPILL_FOLDER, System.getProperty("java.io.tmpdir")));
    reader =
        Pieces.withPaimonsReader(builder.withReadType(read))
            .newRead()
            .withIOManager(spills)
            .createReader(paimons);
  }

  @Override
  public Page next() throws IOException {
    if (ended) {
      return null;
    }
    page.reset();
    for (int rows = 0; rows < MOST_ROWS && !page.isFull(); rows++) {
      InternalRow row = nextRow();
      if (row == null) {
        ended = true;
        break;
      }
      if (filter == null || filter.test(asInTable.replaceRow(row))) {
        page.declarePosition();
        for (int i = 0; i < columns.length; i++) {
          columns[i].append(row, i, page.getBlockBuilder(i));
        }
      }
    }
    memory.setBytes(page.getRetainedSizeInBytes());
    return page.build();
  }

  private InternalRow nextRow() throws IOException {
    while (batch != null || (batch = reader.readBatch()) != null) {
      InternalRow row = batch.next();
      if (row != null) {
        return row;
      }
      batch.releaseBatch();
      batch = null;
    }
    return null;
  }

  @Override
  public Map<String, Long> metrics() {
    return Map.of("fallbackSplits", 1L);
  }

  @Override
  public void close() throws IOException {
    try (reader) {
      memory.setBytes(0);
    } finally {
      IOUtils.closeQuietly(spills);
    }
  }
}
