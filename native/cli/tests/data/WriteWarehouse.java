import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.*;
import java.util.stream.IntStream;
import org.apache.paimon.catalog.*;
import org.apache.paimon.data.*;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.Table;
import org.apache.paimon.types.*;

/**
 * Writes the warehouse of this folder with Paimon. Run it here: java -cp 'PAIMON_AND_HADOOP_JARS/*'
 * WriteWarehouse.java
 */
public class WriteWarehouse {
  static Catalog catalog;

  static BinaryString text(String text) {
    return BinaryString.fromString(text);
  }

  static GenericRow order(RowKind kind, String region, int id, String total) {
    return GenericRow.ofKind(
        kind,
        text(region),
        id,
        Decimal.fromBigDecimal(new BigDecimal(total), 10, 2),
        GenericRow.of(text("city " + id), id * 100));
  }

  static Table create(String name, Schema.Builder schema) throws Exception {
    catalog.createTable(Identifier.create("shop", name), schema.build(), false);
    return catalog.getTable(Identifier.create("shop", name));
  }

  static void commit(Table table, GenericRow... rows) throws Exception {
    var builder = table.newBatchWriteBuilder();
    try (var write = builder.newWrite();
        var commit = builder.newCommit()) {
      for (GenericRow row : rows) {
        write.write(row);
      }
      commit.commit(write.prepareCommit());
    }
  }

  public static void main(String[] arguments) throws Exception {
    catalog =
        CatalogFactory.createCatalog(
            CatalogContext.create(new org.apache.paimon.fs.Path("warehouse")));
    catalog.createDatabase("shop", false);
    RowKind add = RowKind.INSERT;
    Table orders =
        create(
            "orders",
            Schema.newBuilder()
                .column("region", DataTypes.STRING())
                .column("id", DataTypes.INT())
                .column("total", DataTypes.DECIMAL(10, 2), "with tax")
                .column(
                    "address",
                    DataTypes.ROW(
                        DataTypes.FIELD(0, "city", DataTypes.STRING()),
                        DataTypes.FIELD(1, "zip", DataTypes.INT())))
                .partitionKeys("region")
                .primaryKey("region", "id")
                .option("bucket", "1")
                .option("file.format", "orc"));
    commit(
        orders,
        order(add, "east", 1, "10.50"),
        order(add, "east", 2, "20"),
        order(add, "west", 3, "30"));
    orders.createTag("first", 1);
    orders.createBranch("fix", "first");
    Thread.sleep(10);
    commit(
        orders,
        order(add, "east", 1, "-11.25"),
        order(RowKind.DELETE, "east", 2, "20"),
        order(add, "east", 4, "40"));

    commit(
        create(
            "notes",
            Schema.newBuilder()
                .column("=text", DataTypes.STRING())
                .column("score", DataTypes.DOUBLE())
                .column("at", DataTypes.TIMESTAMP(9))
                .column("raw", DataTypes.BYTES())
                .column(
                    "tags", DataTypes.MAP(DataTypes.STRING(), DataTypes.ARRAY(DataTypes.DATE())))
                .column("any", DataTypes.VARIANT())),
        GenericRow.of(
            text("=1+1"),
            -1.5,
            Timestamp.fromLocalDateTime(LocalDateTime.parse("9999-12-31T23:59:59.000000001")),
            new byte[] {0, -1},
            new GenericMap(Map.of(text("k"), new GenericArray(new Integer[] {-1, null}))),
            GenericVariant.fromJson("{\"a\":[1,2.5,\"x\",null]}")),
        GenericRow.of(
            text("\u001b[2J\u65e5\u672c,\"\n"),
            Double.NaN,
            Timestamp.fromEpochMillis(-500),
            null,
            null,
            null),
        GenericRow.of(text(""), null, null, null, null, null));

    Table numbers =
        create(
            "numbers",
            Schema.newBuilder()
                .column("part", DataTypes.INT())
                .column("n", DataTypes.INT())
                .partitionKeys("part")
                .option("file.format", "orc"));
    commit(
        numbers,
        IntStream.range(0, 100_000)
            .mapToObj(n -> GenericRow.of(n / 25_000, n))
            .toArray(GenericRow[]::new));

    Table events =
        create(
            "events",
            Schema.newBuilder()
                .column("id", DataTypes.INT())
                .column("props", DataTypes.MAP(DataTypes.STRING(), DataTypes.STRING()))
                .column("paid", DataTypes.BOOLEAN())
                .column("at", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(3))
                .column("day", DataTypes.DATE())
                .column("price", DataTypes.DECIMAL(6, 2))
                .column("score", DataTypes.DOUBLE())
                .column("name", DataTypes.STRING())
                .primaryKey("id")
                .option("bucket", "2"));
    commit(
        events, IntStream.range(0, 61).mapToObj(id -> event(add, id)).toArray(GenericRow[]::new));
    events.createTag("a", 1);
    commit(events, event(RowKind.DELETE, 60), event(add, 61));
    events.createTag("b", 2);
  }

  static GenericRow event(RowKind kind, int id) {
    String[] sources = {"web", "app", "it's"};
    Double[] scores = {null, Double.NaN, -0.0, 0.0, 1.5, -2.0, 1e300};
    return GenericRow.ofKind(
        kind,
        id,
        id % 5 == 4
            ? null
            : new GenericMap(Map.of(text(id % 5 == 3 ? "other" : "src"), text(sources[id % 3]))),
        id % 3 == 2 ? null : id % 3 == 0,
        id % 11 == 10 ? null : Timestamp.fromEpochMillis((id % 9 - 2) * 1500L),
        id % 8 == 7 ? null : id % 8 - 2,
        id % 13 == 12 ? null : Decimal.fromUnscaledLong(id * 37 % 20 * 25 - 100, 6, 2),
        scores[id % 7],
        id % 4 == 3 ? null : text("n" + id % 12));
  }
}
