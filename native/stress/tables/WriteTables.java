import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.BlobData;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataTypes;

/**
 * Writes the tables beside this file, one for each kind of file: {@code java -cp PAIMON_JARS
 * WriteTables.java FOLDER}. Most are not compressed, so that damage reaches the decoders.
 */
public class WriteTables {
  private static Catalog catalog;

  public static void main(String[] args) throws Exception {
    catalog = CatalogFactory.createCatalog(CatalogContext.create(new Path(args[0])));
    catalog.createDatabase("all", false);
    String key = " primary-key=k bucket=1";
    String plain = " file.compression=none";
    write("parquet", "nested", "parquet.page.row.count.limit=20 partition=p" + plain);
    write("parquet_zstd", "nested", "parquet.writer.version=v2" + key);
    write("orc", "nested", "file.format=orc orc.compress=none" + plain);
    write("orc_zstd", "nested", "file.format=orc merge-engine=partial-update" + key);
    write("avro", "nested", "file.format=avro avro.codec=null" + key);
    for (String codec : List.of("zstandard", "bzip2", "deflate", "snappy")) {
      write("avro_" + codec, "flat", "file.format=avro avro.codec=" + codec);
    }
    write("csv", "flat", "file.format=csv" + plain);
    write("csv_gzip", "flat", "file.format=csv file.compression=gzip");
    write("json", "nested", "file.format=json" + plain);
    write("row", "nested", "file.format=row");
    write("blob", "blob", "row-tracking.enabled=true data-evolution.enabled=true");
    write("variant", "variant", "variant.inferShreddingSchema=true" + plain);
    String vectors = "deletion-vectors.enabled=true" + key;
    write("deletions", "flat", vectors);
    write("deletions64", "flat", "deletion-vectors.bitmap64=true " + vectors);
    write(
        "indexes",
        "flat",
        "file-index.bitmap.columns=s file-index.bsi.columns=k file-index.range-bitmap.columns=k,s"
            + " file-index.bloom-filter.columns=s file-index.bloom-filter.s.items=50"
            + " file-index.in-manifest-threshold=1b");
  }

  private static void write(String name, String shape, String options) throws Exception {
    Schema.Builder schema = Schema.newBuilder().option("manifest.compression", "null");
    schema.column("k", DataTypes.BIGINT()).column("p", DataTypes.INT());
    schema.column("s", DataTypes.STRING()).column("d", DataTypes.DECIMAL(20, 2));
    schema.column("t", DataTypes.TIMESTAMP(6)).column("b", DataTypes.BOOLEAN());
    switch (shape) {
      case "nested" -> {
        schema.column("l", DataTypes.ARRAY(DataTypes.ROW(DataTypes.DOUBLE(), DataTypes.STRING())));
        schema.column("m", DataTypes.MAP(DataTypes.STRING(), DataTypes.INT()));
      }
      case "blob" -> schema.column("x", DataTypes.BLOB());
      case "variant" -> schema.column("x", DataTypes.VARIANT());
      default -> {}
    }
    for (String option : options.split(" ")) {
      schema.option(option.split("=")[0], option.split("=")[1]);
    }
    Identifier id = Identifier.create("all", name);
    catalog.createTable(id, schema.build(), false);
    for (int step : options.contains("primary-key") ? new int[] {1, 17} : new int[] {1}) {
      BatchWriteBuilder builder = catalog.getTable(id).newBatchWriteBuilder();
      try (IOManager temporary = IOManager.create(System.getProperty("java.io.tmpdir"));
          BatchTableWrite write = builder.newWrite();
          BatchTableCommit commit = builder.newCommit()) {
        write.withIOManager(temporary);
        for (int k = 0; k < (name.startsWith("deletions") ? 2000 : 60); k += step) {
          if (step == 1 || k < 60) {
            write.write(row(k, shape));
          }
        }
        commit.commit(write.prepareCommit());
      }
    }
  }

  private static GenericRow row(int k, String shape) {
    BinaryString text = BinaryString.fromString("a value that is not short " + k % 7);
    List<Object> values = new ArrayList<>(List.of((long) k, 1, text));
    values.add(k % 5 == 0 ? null : Decimal.fromBigDecimal(BigDecimal.valueOf(k % 99, 1), 20, 2));
    values.add(Timestamp.fromMicros(1_700_000_000_000_000L + k % 61 * 1001L));
    values.add(k % 3 == 0);
    switch (shape) {
      case "nested" -> {
        Object[] elements = {GenericRow.of(k / 4.0, text), null};
        values.add(k % 4 == 0 ? null : new GenericArray(elements));
        values.add(new GenericMap(k % 3 == 0 ? Map.of() : Map.of(text, k)));
      }
      case "blob" -> values.add(k % 9 == 0 ? null : new BlobData(text.toBytes()));
      case "variant" ->
          values.add(GenericVariant.fromJson("{\"a\":" + k + ",\"b\":[\"x\"],\"c" + k + "\":1}"));
      default -> {}
    }
    return GenericRow.of(values.toArray());
  }
}
