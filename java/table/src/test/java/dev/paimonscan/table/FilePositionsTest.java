package dev.paimonscan.table;

import static dev.paimonscan.table.Warehouse.delete;
import static dev.paimonscan.table.Warehouse.row;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.reader.FileRecordIterator;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.reader.RecordReader.RecordIterator;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches are {@link FileRecordIterator}s where Paimon's are, and say the same. */
class FilePositionsTest {
  private static final String NOWHERE = " of no file";

  @TempDir File folder;
  private Warehouse warehouse;

  @BeforeEach
  void open() throws Exception {
    warehouse = new Warehouse(folder);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file.format=parquet",
        "file.format=orc paimon-scan.threads=3 paimon-scan.batch-rows=7",
        "file.format=avro paimon-scan.reuse-arrays=true",
        "data-file.external-paths.strategy=round-robin data-file.external-paths=file://FOLDER/x",
        "row-tracking.enabled=true data-evolution.enabled=true"
      })
  void inAppendTables(String options) throws Exception {
    FileStoreTable table =
        warehouse.create(
            "t", ("partition=p " + options.replace("FOLDER", folder.getPath())).split(" "));
    // Small files share a batch, and a large one has several.
    int first = 0;
    for (int size : new int[] {3, 5, 9000, 2}) {
      warehouse.commit(table, rows(first, first += size));
    }
    assertSame(table, query -> query);
    assertSame(table, query -> query.withProjection(new int[0]));
    assertSame(table.copy(Warehouse.options("incremental-between=1,4")), query -> query);
    // Paimon reads no diff under data evolution.
    if (!options.contains("evolution")) {
      table.createTag("early", 1);
      table.createTag("late", 4);
      assertSame(table.copy(Warehouse.options("incremental-between=early,late")), query -> query);
    }
    assertSame(warehouse.table("t$audit_log"), query -> query);

    List<String> all = assertSame(table, query -> query);
    ReadBuilder ours = NativeReadBuilder.of(table);
    List<Split> splits = ours.newScan().plan().splits();
    assertEquals(all, read(ours, NativeReadBuilder.cut(ours, splits, 4000)));
    assertEquals(all.subList(0, 6), read(NativeReadBuilder.of(table).withLimit(6), splits));

    // Paimon's older readers miscount positions once a filter has made them skip a page.
    ours.withFilter(new PredicateBuilder(table.rowType()).greaterThan(1, 8000));
    RecordReader<InternalRow> filtered = ours.newRead().executeFilter().createReader(splits);
    all.removeIf(text -> Integer.parseInt(text.split(", ")[1]) <= 8000);
    assertEquals(all, read(filtered, table.rowType()));
  }

  @Test
  void inKeyedTablesOnlyWhereNothingIsMerged() throws Exception {
    FileStoreTable table = warehouse.create("t", "partition=p", "primary-key=p,k", "bucket=1");
    warehouse.commit(table, rows(0, 40));
    warehouse.commit(table, row("a", 2, "new"));
    ReadBuilder stock = table.newReadBuilder();
    List<Split> splits = stock.newScan().plan().splits();
    List<String> expected = read(stock, splits);
    assertEquals(20, expected.stream().filter(text -> text.endsWith(NOWHERE)).count());
    assertEquals(expected, read(NativeReadBuilder.strict(table), splits));
  }

  @Test
  void deletedRowsKeepTheirPositions() throws Exception {
    FileStoreTable table =
        warehouse.create("t", "primary-key=k", "bucket=1", "deletion-vectors.enabled=true");
    warehouse.commit(table, rows(0, 5000));
    warehouse.commit(table, delete("a", 2, null), row("b", 4500, "new"));
    List<String> rows = assertSame(table, query -> query);
    assertEquals(4999, rows.size());
    assertTrue(rows.stream().anyMatch(text -> text.contains("v3] at 3 of ")));
  }

  @Test
  void inBothBranchesOfATableWithAFallback() throws Exception {
    assertSame(warehouse.createWithFallback("t"), query -> query);
  }

  private static InternalRow[] rows(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(k -> row(k % 2 == 0 ? "a" : "b %:é", k, "v" + k))
        .toArray(InternalRow[]::new);
  }

  private static List<String> assertSame(Table table, UnaryOperator<ReadBuilder> query)
      throws IOException {
    ReadBuilder stock = query.apply(table.newReadBuilder());
    ReadBuilder ours = query.apply(NativeReadBuilder.strict(table));
    List<Split> splits = stock.newScan().plan().splits();
    List<String> expected = read(stock, splits);
    assertFalse(expected.isEmpty() || expected.stream().anyMatch(text -> text.endsWith(NOWHERE)));
    assertEquals(expected, read(ours, splits));
    List<String> oneByOne = new ArrayList<>();
    for (Split split : splits) {
      oneByOne.addAll(read(ours.newRead().createReader(split), ours.readType()));
    }
    assertEquals(expected, oneByOne);
    return expected;
  }

  private static List<String> read(ReadBuilder builder, List<Split> splits) throws IOException {
    return read(builder.newRead().createReader(splits), builder.readType());
  }

  private static List<String> read(RecordReader<InternalRow> opened, RowType type)
      throws IOException {
    List<String> rows = new ArrayList<>();
    try (RecordReader<InternalRow> reader = opened) {
      for (RecordIterator<InternalRow> batch; (batch = reader.readBatch()) != null; ) {
        for (InternalRow row; (row = batch.next()) != null; ) {
          rows.add(Rows.text(row, type) + place(batch));
        }
        batch.releaseBatch();
      }
    }
    return rows;
  }

  private static String place(RecordIterator<InternalRow> batch) {
    if (!(batch instanceof FileRecordIterator)) {
      return NOWHERE;
    }
    FileRecordIterator<InternalRow> file = (FileRecordIterator<InternalRow>) batch;
    return " at " + file.returnedPosition() + " of " + file.filePath();
  }
}
