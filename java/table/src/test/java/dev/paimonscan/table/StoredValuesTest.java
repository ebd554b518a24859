package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.paimonscan.ScanException;
import dev.paimonscan.compat.Release;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryArray;
import org.apache.paimon.data.BinaryMap;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that Paimon stores although their column's type does not promise them. */
class StoredValuesTest {
  private static final DataType MICROS = DataTypes.TIMESTAMP(6);

  private Warehouse warehouse;

  @BeforeEach
  void open(@TempDir File folder) throws Exception {
    warehouse = new Warehouse(folder);
  }

  /** Changes every column of the table t to text, and compares the readers. */
  private void assertSameAsText(RowType type) throws Exception {
    for (String column : type.getFieldNames()) {
      warehouse.catalog.alterTable(
          Identifier.create("db", "t"),
          SchemaChange.updateColumnType(column, DataTypes.STRING()),
          false);
    }
    Rows.assertSameAsPaimon(warehouse.table("t"), query -> query);
  }

  private static Timestamp nanos(int nanos) {
    return Timestamp.fromEpochMillis(1_700_000_000_000L, nanos);
  }

  @ParameterizedTest
  @CsvSource({"orc,3", "orc,6", "parquet,6", "avro,6"})
  void digitsBelowThePrecisionAreKeptAndCompared(String format, int precision) throws Exception {
    DataType stamp = DataTypes.TIMESTAMP(precision);
    RowType type = RowType.of(stamp, DataTypes.ARRAY(stamp));
    Table table = warehouse.create("t", type, "file.format=" + format);
    for (int nanos : new int[] {0, 1, 1001}) {
      GenericArray array = new GenericArray(new Object[] {nanos(nanos), null});
      warehouse.commit(table, Warehouse.row(nanos(nanos), array));
    }
    Rows.assertSameAsPaimon(table, query -> query);
    PredicateBuilder filters = new PredicateBuilder(type);
    for (Predicate filter :
        new Predicate[] {filters.equal(0, nanos(0)), filters.lessOrEqual(0, nanos(0))}) {
      assertEquals(
          Rows.filtered(table.newReadBuilder().withFilter(filter)),
          Rows.filtered(NativeReadBuilder.strict(table).withFilter(filter)));
    }
  }

  @ParameterizedTest
  @CsvSource({"orc,0", "orc,3", "orc,6", "parquet,3", "avro,0", "avro,6"})
  void theyAreAlsoInItsText(String format, int precision) throws Exception {
    DataType stamp = DataTypes.TIMESTAMP(precision);
    RowType type =
        RowType.of(
            stamp, DataTypes.ARRAY(stamp), DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(precision));
    Table table = warehouse.create("t", type, "file.format=" + format);
    for (int nanos : new int[] {0, 1, 1000}) {
      Timestamp time = Timestamp.fromEpochMillis(1_700_000_000_010L, nanos);
      warehouse.commit(
          table, Warehouse.row(time, new GenericArray(new Object[] {time, null}), time));
    }
    assertSameAsText(type);
  }

  @ParameterizedTest
  @ValueSource(strings = {"avro", "row", "parquet", "orc"})
  void aKeyThatAMapHoldsTwiceReadsAsInJava(String format) throws Exception {
    assumeFalse(format.equals("row") && Release.hostIsBefore(Release.V2_0));
    RowType type = RowType.of(DataTypes.MAP(DataTypes.INT(), DataTypes.INT()));
    Table table = warehouse.create("t", type, "file.format=" + format);
    Random random = new Random(2);
    InternalRow[] rows = new InternalRow[40];
    for (int size = 0; size < rows.length; size++) {
      rows[size] =
          Warehouse.row(
              BinaryMap.valueOf(
                  BinaryArray.fromPrimitiveArray(random.ints(size, 0, 12).toArray()),
                  BinaryArray.fromPrimitiveArray(random.ints(size).toArray())));
    }
    warehouse.commit(table, rows);
    assertEquals(entries(table.newReadBuilder()), entries(NativeReadBuilder.strict(table)));
  }

  /** Those of each row are sorted. */
  private static List<String> entries(ReadBuilder builder) throws Exception {
    List<String> rows = new ArrayList<>();
    builder
        .newRead()
        .createReader(builder.newScan().plan())
        .forEachRemaining(
            row -> {
              InternalMap map = row.getMap(0);
              rows.add(
                  IntStream.range(0, map.size())
                      .mapToObj(i -> map.keyArray().getInt(i) + "=" + map.valueArray().getInt(i))
                      .sorted()
                      .collect(Collectors.joining(",")));
            });
    return rows;
  }

  @ParameterizedTest
  @ValueSource(strings = {"primary-key=f0,f1", "sequence.field=f1"})
  void nanosecondsTellKeysApartAndOrderVersions(String use) throws Exception {
    RowType type = RowType.of(DataTypes.INT(), MICROS, DataTypes.STRING());
    Table table = warehouse.create("t", type, "file.format=orc", "bucket=1", "primary-key=f0", use);
    warehouse.commit(table, Warehouse.row(1, nanos(900), "later"));
    warehouse.commit(table, Warehouse.row(1, nanos(100), "earlier"));
    assertTrue(Rows.of(table.newReadBuilder()).toString().contains("later"));
    Rows.assertSameAsPaimon(table, query -> query);
    Rows.assertSameAsPaimon(table, query -> query.withProjection(new int[] {2}));
  }

  @ParameterizedTest
  @CsvSource({"parquet,bucket=-1", "orc,bucket=-1", "orc,'primary-key=f0,f1'"})
  void aPartitionKeepsItsFinerDigits(String format, String option) throws Exception {
    RowType type = RowType.of(MICROS, DataTypes.INT());
    String buckets = option.startsWith("primary") ? "bucket=1" : option;
    Table table =
        warehouse.create("t", type, "file.format=" + format, "partition=f0", option, buckets);
    for (int commit = 0; commit < 2; commit++) {
      warehouse.commit(table, Warehouse.row(nanos(1789), 1), Warehouse.row(nanos(1001), commit));
    }
    Rows.assertSameAsPaimon(table, query -> query);
    PredicateBuilder filters = new PredicateBuilder(type);
    for (Predicate filter :
        new Predicate[] {filters.equal(0, nanos(1789)), filters.greaterThan(0, nanos(1000))}) {
      assertEquals(
          Rows.filtered(table.newReadBuilder().withFilter(filter)),
          Rows.filtered(NativeReadBuilder.strict(table).withFilter(filter)));
    }
  }

  @Test
  void aFileWhoseKeysCollapsedIsNamedWithThePosition() throws Exception {
    RowType type = RowType.of(MICROS, DataTypes.INT());
    Table table = warehouse.create("t", type, "bucket=1", "primary-key=f0");
    warehouse.commit(
        table,
        Warehouse.row(nanos(0), 1),
        Warehouse.row(nanos(2001), 2),
        Warehouse.row(nanos(2002), 3),
        Warehouse.row(nanos(9000), 4));
    DataSplit split = (DataSplit) table.newReadBuilder().newScan().plan().splits().get(0);
    warehouse.commit(table, Warehouse.row(nanos(1000), 5), Warehouse.row(nanos(3000), 6));
    String message =
        assertThrows(ScanException.class, () -> Rows.of(NativeReadBuilder.strict(table)))
            .getMessage();
    assertTrue(message.contains(split.dataFiles().get(0).fileName()), message);
    assertTrue(message.contains("position 2"), message);
    assertEquals(Rows.of(table.newReadBuilder()), Rows.of(NativeReadBuilder.of(table)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void theOrderOfAMapsEntriesIsNoChange(String format) throws Exception {
    RowType type = RowType.of(DataTypes.INT(), DataTypes.MAP(DataTypes.INT(), DataTypes.INT()));
    Table table =
        warehouse.create("t", type, "file.format=" + format, "bucket=1", "primary-key=f0");
    warehouse.commit(table, Warehouse.row(1, map(1, 2)), Warehouse.row(2, map(1, 2)));
    table.createTag("before");
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    }
    warehouse.commit(table, Warehouse.row(1, map(2, 1)), Warehouse.row(2, map(3)));
    table.createTag("after");
    Table diff = table.copy(Warehouse.options("incremental-between=before,after"));
    assertEquals(
        Collections.singletonList("+I[2, [3]->[-3]]"), Rows.of(NativeReadBuilder.strict(diff)));
  }

  private static GenericMap map(int... keys) {
    Map<Integer, Integer> entries = new LinkedHashMap<>();
    for (int key : keys) {
      entries.put(key, -key);
    }
    return new GenericMap(entries);
  }

  @ParameterizedTest
  @ValueSource(strings = {"avro", "row", "parquet", "orc"})
  void aMapRetypedToTextListsItsEntriesAsJavasReaderDoes(String format) throws Exception {
    assumeFalse(format.equals("row") && Release.hostIsBefore(Release.V2_0));
    RowType type =
        RowType.of(
            DataTypes.MAP(DataTypes.INT(), DataTypes.INT()),
            DataTypes.MAP(DataTypes.STRING(), DataTypes.INT()));
    Table table = warehouse.create("t", type, "file.format=" + format);
    Random random = new Random(1);
    InternalRow[] rows = new InternalRow[60];
    for (int size = 0; size < rows.length; size++) {
      int[] keys = random.ints(size).toArray();
      Map<BinaryString, Integer> texts = new LinkedHashMap<>();
      Arrays.stream(keys).forEach(key -> texts.put(BinaryString.fromString("k" + key), key));
      rows[size] = Warehouse.row(map(keys), new GenericMap(texts));
    }
    warehouse.commit(table, rows);
    assertSameAsText(type);
  }

  @ParameterizedTest
  @CsvSource({"csv,none", "json,none", "csv,bzip2", "json,bzip2"})
  void textFilesReadWhateverTheirBytesAndCodec(String format, String codec) throws Exception {
    // Paimon 1.3 cannot write bzip2.
    assumeFalse(codec.equals("bzip2") && Release.hostIsBefore(Release.V1_4));
    Table table = warehouse.create("t", "file.format=" + format, "file.compression=" + codec);
    BinaryString broken = BinaryString.fromBytes(new byte[] {'a', (byte) 0xff, 'b'});
    warehouse.commit(table, Warehouse.row("a", 1, broken), Warehouse.row("b", 2, "x"));
    Rows.assertSameAsPaimon(table, query -> query);
  }
}
