package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.paimonscan.ScanException;
import dev.paimonscan.table.internal.reading.FallbackReader;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.EmptyRecordReader;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Any failure of ours before a split's first row gives the split to Paimon, but for three. */
class TotalFallbackTest {
  private Warehouse warehouse;

  @BeforeEach
  void open(@TempDir File folder) throws Exception {
    warehouse = new Warehouse(folder);
  }

  @ParameterizedTest
  @ValueSource(ints = {30, 50, 150})
  void aDeeplyNestedRowIsRead(int depth) throws Exception {
    DataType type = DataTypes.INT();
    Object value = 7;
    for (int level = 0; level < depth; level++) {
      type = DataTypes.ROW(new DataField(level, "f", type));
      value = GenericRow.of(value);
    }
    Table table = warehouse.create("t", (RowType) type);
    warehouse.commit(table, (InternalRow) value);
    assertReadsAsPaimon(table);
  }

  @Test
  void aBudgetThatIsTooSmallIsCountedForEachSplit() throws Exception {
    Table table = twoSplits().copy(Warehouse.options("paimon-scan.memory=1 kb"));
    long before = fallbacks();
    assertReadsAsPaimon(table);
    assertEquals(before + 4, fallbacks());
  }

  @Test
  void aTruncatedFileIsAnError() throws Exception {
    Table table = twoSplits();
    DataSplit split = (DataSplit) table.newReadBuilder().newScan().plan().splits().get(1);
    File file = new File(split.bucketPath(), split.dataFiles().get(0).fileName());
    try (RandomAccessFile bytes = new RandomAccessFile(file, "rw")) {
      bytes.setLength(bytes.length() - 1);
    }
    long before = fallbacks();
    assertThrows(ScanException.Corrupt.class, () -> Rows.of(NativeReadBuilder.of(table)));
    assertEquals(before, fallbacks());
  }

  @Test
  void everyOtherKindOfFailureFallsBack() throws IOException {
    List<String> reasons = new ArrayList<>();
    for (Throwable failure :
        Arrays.asList(
            new ScanException.Invalid("a"),
            new ScanException.Io("b"),
            new ScanException.NotFound("c"),
            new ScanException.Data("d"),
            new ScanException.Memory("e"),
            new ScanException.Internal("f"),
            new NoSuchMethodError("g"),
            new NullPointerException("h"))) {
      FallbackReader.Opener paimon =
          reason -> {
            reasons.add(reason.substring(reason.length() - 1));
            return new EmptyRecordReader<>();
          };
      assertNull(new FallbackReader(failing(failure), paimon).readBatch());
    }
    assertEquals("abcdefgh", String.join("", reasons));
  }

  @Test
  void aCancellationADenialAndAClosedReaderStand() throws Exception {
    for (Throwable failure :
        Arrays.asList(new ScanException.Cancelled("a"), new ScanException.Denied("b"))) {
      FallbackReader reader =
          new FallbackReader(failing(failure), why -> new EmptyRecordReader<>());
      assertSame(failure, assertThrows(ScanException.class, reader::readBatch));
    }
    ReadBuilder builder = NativeReadBuilder.of(twoSplits());
    List<Split> splits = builder.newScan().plan().splits();
    for (RecordReader<InternalRow> reader :
        Arrays.asList(
            builder.newRead().createReader(splits),
            builder.newRead().createReader(splits.get(0)))) {
      reader.close();
      assertThrows(ScanException.class, reader::readBatch);
    }
  }

  private static RecordReader<InternalRow> failing(Throwable failure) {
    return new RecordReader<InternalRow>() {
      @Override
      public RecordIterator<InternalRow> readBatch() {
        throw FallbackReader.unchecked(failure);
      }

      @Override
      public void close() {}
    };
  }

  private Table twoSplits() throws Exception {
    Table table = warehouse.create("t", "partition=p");
    warehouse.commit(table, Warehouse.row("a", 1, "x"), Warehouse.row("b", 2, "y"));
    return table;
  }

  /** All splits in one reader, and then each in its own. */
  private static void assertReadsAsPaimon(Table table) throws IOException {
    List<String> expected = Rows.of(table.newReadBuilder());
    assertFalse(expected.isEmpty());
    ReadBuilder builder = NativeReadBuilder.of(table);
    assertEquals(expected, Rows.of(builder));
    List<String> rows = new ArrayList<>();
    for (Split split : builder.newScan().plan().splits()) {
      rows.addAll(Rows.of(builder.newRead().createReader(split), table.rowType()));
    }
    rows.sort(null);
    assertEquals(expected, rows);
  }

  private static long fallbacks() {
    return NativeReadBuilder.fallbacks().values().stream().mapToLong(Long::longValue).sum();
  }
}
