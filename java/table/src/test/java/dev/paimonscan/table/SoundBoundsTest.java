package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.table.internal.planning.SoundBounds;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Filters on CHAR, float and timestamp columns, whose bounds cannot be taken at their word. */
class SoundBoundsTest {
  private Warehouse warehouse;

  @BeforeEach
  void open(@TempDir File folder) throws Exception {
    warehouse = new Warehouse(folder);
  }

  private static void assertExact(Table table, List<InternalRow> rows, Predicate filter)
      throws Exception {
    List<String> expected =
        rows.stream()
            .filter(filter::test)
            .map(row -> Rows.text(row, table.rowType()))
            .sorted()
            .collect(Collectors.toList());
    assertEquals(
        expected,
        Rows.filtered(NativeReadBuilder.strict(table).withFilter(filter)),
        table.name() + ": " + filter);
  }

  private static List<Split> plan(Table table, Predicate filter) {
    return NativeReadBuilder.strict(table).withFilter(filter).newScan().plan().splits();
  }

  @Test
  void noTestOfACharLosesARow() throws Exception {
    String[] texts = {"", "a", "a\t", "a b", "ab", "abcd", "b", "\u00e9", "\u00e9\u00e9z"};
    for (String format : new String[] {"orc", "parquet"}) {
      Table table =
          warehouse.create(format, RowType.of(DataTypes.CHAR(4)), "file.format=" + format);
      List<InternalRow> rows = new ArrayList<>();
      for (String text : texts) {
        rows.add(Warehouse.row(text));
        warehouse.commit(table, Warehouse.row(text));
      }
      PredicateBuilder is = new PredicateBuilder(table.rowType());
      for (String text : texts) {
        for (String ending : new String[] {"", " "}) {
          BinaryString literal = BinaryString.fromString(text + ending);
          for (Predicate test :
              Arrays.asList(
                  is.equal(0, literal),
                  is.notEqual(0, literal),
                  is.lessThan(0, literal),
                  is.lessOrEqual(0, literal),
                  is.greaterThan(0, literal),
                  is.greaterOrEqual(0, literal),
                  is.between(0, BinaryString.fromString("a"), literal),
                  is.startsWith(0, literal))) {
            assertExact(table, rows, test);
          }
        }
      }
      assertTrue(plan(table, is.equal(0, BinaryString.fromString("c"))).isEmpty());
    }
  }

  @Test
  void noTestOfATimestampLosesARowThatIsFinerThanItsColumn() throws Exception {
    int[] nanos = {0, 500, 1000, 1500, 999_999};
    for (int precision : new int[] {3, 6}) {
      for (String index : new String[] {"file-index.bitmap.columns=f0", "write-only=true"}) {
        RowType type = RowType.of(DataTypes.TIMESTAMP(precision));
        Table table =
            warehouse.create("t" + precision + index.charAt(0), type, "file.format=orc", index);
        List<InternalRow> rows = new ArrayList<>();
        for (int nano : nanos) {
          rows.add(Warehouse.row(Timestamp.fromEpochMillis(1000, nano)));
          warehouse.commit(table, rows.get(rows.size() - 1));
        }
        PredicateBuilder is = new PredicateBuilder(type);
        for (int nano : nanos) {
          Timestamp literal = Timestamp.fromEpochMillis(1000, nano);
          for (Predicate test :
              Arrays.asList(
                  is.equal(0, literal),
                  is.notEqual(0, literal),
                  is.lessThan(0, literal),
                  is.lessOrEqual(0, literal),
                  is.greaterThan(0, literal),
                  is.greaterOrEqual(0, literal),
                  is.between(0, literal, Timestamp.fromEpochMillis(1000, 1500)))) {
            assertExact(table, rows, test);
          }
        }
        assertTrue(plan(table, is.greaterThan(0, Timestamp.fromEpochMillis(1001))).isEmpty());
      }
    }
  }

  @Test
  void noTestOfAFloatLosesARowInAnyPairOfValues() throws Exception {
    float[] values = {Float.NaN, -0f, 0f, 1};
    RowType type = RowType.of(DataTypes.FLOAT());
    Table table = warehouse.create("t", type, "file.format=orc", "write-only=true");
    List<InternalRow> rows = new ArrayList<>();
    for (float first : values) {
      for (float second : values) {
        InternalRow[] file = {Warehouse.row(first), Warehouse.row(second)};
        warehouse.commit(table, file);
        rows.addAll(Arrays.asList(file));
      }
    }
    PredicateBuilder is = new PredicateBuilder(type);
    for (float literal : values) {
      for (Predicate test :
          Arrays.asList(
              is.equal(0, literal),
              is.notEqual(0, literal),
              is.lessThan(0, literal),
              is.greaterOrEqual(0, literal),
              is.between(0, -0f, literal))) {
        assertExact(table, rows, test);
      }
    }
    Predicate forEngines = SoundBounds.forOrc(is.equal(0, 5f), table);
    long kept =
        table.newReadBuilder().withFilter(forEngines).newScan().plan().splits().stream()
            .mapToLong(Split::rowCount)
            .sum();
    assertEquals(8, kept, "the files that start with NaN");
  }

  @Test
  void aCharKeyIsLookedUpInTheBucketsOfItsPlainAndPaddedForms() throws Exception {
    RowType type = RowType.of(DataTypes.CHAR(3), DataTypes.INT());
    Table table = warehouse.create("t", type, "primary-key=f0", "bucket=8", "file.format=orc");
    List<InternalRow> rows =
        IntStream.range(0, 200)
            .mapToObj(i -> Warehouse.row("" + i, i))
            .collect(Collectors.toList());
    warehouse.commit(table, rows.toArray(new InternalRow[0]));
    for (String key : new String[] {"7", "42", "150"}) {
      Predicate filter = new PredicateBuilder(type).equal(0, BinaryString.fromString(key));
      assertExact(table, rows, filter);
      assertTrue(plan(table, filter).size() <= (key.length() == 3 ? 1 : 2), key);
    }
  }

  @Test
  void aNanIsFoundInAnyPageAndRowGroupThatPaimonWrote() throws Exception {
    RowType type = RowType.of(DataTypes.DOUBLE(), DataTypes.FLOAT());
    Table table = warehouse.create("t", type, "parquet.block.size=8192", "parquet.page.size=1024");
    List<InternalRow> rows = new ArrayList<>();
    for (int place : new int[] {0, 1, 1500, 2999, -1}) {
      InternalRow[] file = new InternalRow[3000];
      Arrays.setAll(
          file,
          i ->
              i == place
                  ? Warehouse.row(Double.NaN, Float.NaN)
                  : Warehouse.row((double) i, (float) i));
      warehouse.commit(table, file);
      rows.addAll(Arrays.asList(file));
    }
    PredicateBuilder is = new PredicateBuilder(type);
    assertExact(table, rows, is.greaterThan(0, 1e6));
    assertExact(table, rows, is.greaterThan(1, 1e6f));
    assertExact(table, rows, is.equal(0, Double.NaN));
    assertExact(table, rows, is.lessThan(0, 3.0));
  }
}
