package dev.paimonscan.spark;

import static dev.paimonscan.spark.Plans.metric;
import static dev.paimonscan.spark.Plans.scans;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.BinaryVector;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.spark.catalog.WithPaimonCatalog;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DataTypes;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Every type of Paimon's, alone and nested, as the library reads it and as a split that falls back
 * on its executor does. Spark reads a column in other ways when it generates less code.
 */
class EveryTypeTest {
  /** The first splits are checked while planning, and would keep the whole scan with Paimon. */
  private static final int NATIVE_SPLITS = 16;

  private static final boolean HAS_VARIANT = !SparkLine.LINE.startsWith("3.");
  private static final Map<DataType, Object> VALUES = new LinkedHashMap<>();

  private static SparkSession spark;
  private static List<String> expected;

  static {
    Timestamp early = Timestamp.fromEpochMillis(-86_400_123, 456_789);
    VALUES.put(DataTypes.CHAR(3), BinaryString.fromString("é"));
    VALUES.put(DataTypes.VARCHAR(10), BinaryString.fromString("short"));
    VALUES.put(DataTypes.STRING(), BinaryString.fromString("long".repeat(9)));
    VALUES.put(DataTypes.BOOLEAN(), true);
    VALUES.put(DataTypes.BINARY(2), new byte[] {0, -1});
    VALUES.put(DataTypes.VARBINARY(9), new byte[] {1, 2, 3});
    VALUES.put(DataTypes.DECIMAL(5, 2), decimal("-123.45", 5));
    VALUES.put(DataTypes.DECIMAL(18, 2), decimal("1234567890123456.78", 18));
    VALUES.put(DataTypes.DECIMAL(38, 2), decimal("-123456789012345678901234567890.12", 38));
    VALUES.put(DataTypes.TINYINT(), (byte) -7);
    VALUES.put(DataTypes.SMALLINT(), (short) -300);
    VALUES.put(DataTypes.INT(), -70_000);
    VALUES.put(DataTypes.BIGINT(), Long.MIN_VALUE);
    VALUES.put(DataTypes.FLOAT(), -1.5f);
    VALUES.put(DataTypes.DOUBLE(), Double.NaN);
    VALUES.put(DataTypes.DATE(), -40);
    VALUES.put(DataTypes.TIME(3), 3_600_123);
    VALUES.put(DataTypes.TIMESTAMP(3), Timestamp.fromEpochMillis(-86_400_123));
    VALUES.put(DataTypes.TIMESTAMP(9), early);
    VALUES.put(DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6), Timestamp.fromMicros(1_234_567));
    if (HAS_VARIANT) {
      VALUES.put(DataTypes.VARIANT(), GenericVariant.fromJson("{\"a\":[1,\"b\"]}"));
    }
    VALUES.put(DataTypes.ARRAY(DataTypes.INT()), new GenericArray(new Object[] {1, null}));
    VALUES.put(DataTypes.MAP(DataTypes.VARCHAR(4), DataTypes.INT()), map(null));
    VALUES.put(DataTypes.ROW(DataTypes.CHAR(1)), GenericRow.of(BinaryString.fromString("r")));
    VALUES.put(
        DataTypes.VECTOR(2, DataTypes.FLOAT()),
        BinaryVector.fromPrimitiveArray(new float[] {1, -2}));
  }

  @BeforeAll
  static void write(@TempDir Path folder) throws Exception {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    Schema.Builder schema = Schema.newBuilder().column("pt", DataTypes.INT()).partitionKeys("pt");
    List<Object> full = new ArrayList<>();
    List<Object> hollow = new ArrayList<>();
    VALUES.forEach(
        (type, value) -> {
          int at = full.size();
          schema.column("v" + at, type);
          full.add(value);
          hollow.add(null);
          // Paimon has no vector within another type.
          if (!type.is(DataTypeRoot.VECTOR)) {
            schema.column("a" + at, DataTypes.ARRAY(type));
            schema.column("m" + at, DataTypes.MAP(DataTypes.VARCHAR(4), type));
            schema.column("r" + at, DataTypes.ROW(type));
            full.add(new GenericArray(new Object[] {value, null, value}));
            full.addAll(List.of(map(value), GenericRow.of(value)));
            hollow.addAll(List.of(new GenericArray(new Object[0]), map(null), new GenericRow(1)));
          }
        });
    Catalog catalog =
        ((WithPaimonCatalog) spark.sessionState().catalogManager().catalog("stock"))
            .paimonCatalog();
    Identifier name = Identifier.create("db", "t");
    catalog.createTable(name, schema.option("scan.plan-sort-partition", "true").build(), false);
    for (String format : List.of("parquet", InHouseFormat.NAME)) {
      // Paimon lets only Parquet hold variants, but checks no schema that it is handed.
      FileStoreTable table = (FileStoreTable) catalog.getTable(name);
      Map<String, String> options = new HashMap<>(table.options());
      options.put("file.format", format);
      BatchWriteBuilder builder = table.copy(table.schema().copy(options)).newBatchWriteBuilder();
      try (BatchTableWrite write = builder.newWrite();
          BatchTableCommit commit = builder.newCommit()) {
        boolean isNative = format.equals("parquet");
        for (int pt = isNative ? 1 : 99; pt <= (isNative ? NATIVE_SPLITS : 99); pt++) {
          for (List<Object> values :
              List.of(full, hollow, Arrays.asList(new Object[full.size()]))) {
            GenericRow row = new GenericRow(values.size() + 1);
            row.setField(0, pt);
            for (int i = 0; i < values.size(); i++) {
              row.setField(i + 1, values.get(i));
            }
            write.write(row);
          }
        }
        commit.commit(write.prepareCommit());
      }
    }
    expected = texts(spark.table("stock.db.t"));
  }

  @Test
  void noTypeIsLeftOut() {
    Set<DataTypeRoot> others = EnumSet.allOf(DataTypeRoot.class);
    VALUES.keySet().forEach(type -> others.remove(type.getTypeRoot()));
    others.removeIf(root -> !HAS_VARIANT && root == DataTypeRoot.VARIANT);
    // The connector plans no scan of a multiset, and scans of the other three stay with Paimon.
    others.removeIf(root -> root.name().matches("MULTISET|BLOB|GEOMETRY|GEOGRAPHY"));
    assertEquals(Set.of(), others);
  }

  @ParameterizedTest
  @CsvSource({"true, FALLBACK", "false, FALLBACK", "false, NO_CODEGEN"})
  void theRowsAreThoseOfPaimon(String wholeStage, String mode) {
    Sessions.with(
        spark,
        Map.of(
            "spark.sql.codegen.wholeStage", wholeStage,
            "spark.sql.codegen.maxFields", "1000",
            "spark.sql.codegen.factoryMode", mode),
        () -> {
          Dataset<Row> ours = spark.table("t");
          assertEquals(expected, texts(ours));
          assertEquals(NATIVE_SPLITS, Plans.nativeSplits(ours));
          assertEquals(1, metric(scans(ours).get(0), "native.fallbacks"));
        });
  }

  @Test
  void aFileThatProvesUnreadableOnceItIsOpenFallsBack() {
    spark.sql(
        "CREATE TABLE v (id INT, name VARCHAR(10)) TBLPROPERTIES ('file.format'='avro', 'file.compression'='xz')");
    spark.sql("INSERT INTO v VALUES (1, 'a')");
    assertEquals(List.of("1|a"), rows(spark.table("v")));
  }

  private static List<String> texts(Dataset<Row> query) {
    List<String> rows = query.collectAsList().stream().map(Sessions::text).sorted().toList();
    assertTrue(rows.size() > NATIVE_SPLITS);
    return rows;
  }

  private static GenericMap map(Object value) {
    return new GenericMap(Collections.singletonMap(BinaryString.fromString("k"), value));
  }

  private static Decimal decimal(String value, int precision) {
    return Decimal.fromBigDecimal(new BigDecimal(value), precision, 2);
  }
}
