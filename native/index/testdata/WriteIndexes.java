import java.io.FileOutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.fileindex.FileIndexFormat;
import org.apache.paimon.fileindex.FileIndexWriter;
import org.apache.paimon.fileindex.FileIndexer;
import org.apache.paimon.options.Options;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;

/**
 * Writes the container that src/file_index/tests.rs reads, which has the same values. Run it here:
 * {@code java -cp paimon-bundle-2.1.1.jar:slf4j-api.jar WriteIndexes.java}.
 */
public class WriteIndexes {
  private static final int ROWS = 40;
  private static final double[] FLOATS = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY};
  private static final Map<String, Map<String, byte[]>> INDEXES = new LinkedHashMap<>();

  public static void main(String[] args) throws Exception {
    column(
        "tiny",
        DataTypes.TINYINT(),
        n -> (byte) n,
        "bloom-filter bitmap1 bitmap2 bsi range-bitmap");
    column(
        "small", DataTypes.SMALLINT(), n -> (short) (n * 300), "bloom-filter bitmap2 range-bitmap");
    column("date", DataTypes.DATE(), n -> n * 1000, "bloom-filter bitmap2 bsi range-bitmap");
    column(
        "big",
        DataTypes.BIGINT(),
        n -> n * (1L << 58),
        "bloom-filter bitmap1 bitmap2 bsi range-bitmap");
    column("flag", DataTypes.BOOLEAN(), n -> n > 0, "bitmap2 range-bitmap");
    column("float", DataTypes.FLOAT(), n -> (float) real(n), "bloom-filter bitmap2 range-bitmap");
    column("double", DataTypes.DOUBLE(), n -> real(n), "bloom-filter bitmap2 range-bitmap");
    column(
        "money",
        DataTypes.DECIMAL(9, 2),
        n -> Decimal.fromUnscaledLong(n, 9, 2),
        "bsi range-bitmap");
    column(
        "text",
        DataTypes.STRING(),
        WriteIndexes::text,
        "bloom-filter bitmap1 bitmap2 range-bitmap");
    column(
        "micros",
        DataTypes.TIMESTAMP(6),
        n -> nanos(n * 1000L),
        "bloom-filter bitmap2 bsi range-bitmap");
    column("nanos", DataTypes.TIMESTAMP(9), n -> nanos(n * 400L), "bloom-filter bitmap2 bsi");
    column("none", DataTypes.INT(), n -> null, "bloom-filter bitmap1 bitmap2 bsi range-bitmap");
    try (FileIndexFormat.Writer writer =
        FileIndexFormat.createWriter(new FileOutputStream("all.index"))) {
      writer.writeColumnIndexes(INDEXES);
    }
  }

  private static double real(int n) {
    return n >= 0 && n < FLOATS.length ? FLOATS[n] : n / 4.0;
  }

  private static BinaryString text(int n) {
    return BinaryString.fromString(n == 0 ? "" : (n % 2 == 0 ? "\u00e9" : "z") + n);
  }

  private static Timestamp nanos(long nanos) {
    return Timestamp.fromEpochMillis(
        Math.floorDiv(nanos, 1000000L), (int) Math.floorMod(nanos, 1000000L));
  }

  /** Each index gets a column name of its own, so that it answers alone. */
  private static void column(
      String name, DataType type, IntFunction<Object> value, String indexes) {
    for (String index : indexes.split(" ")) {
      Map<String, String> options =
          Map.of(
              "items",
              "40",
              "version",
              index.endsWith("1") ? "1" : "2",
              "index-block-size",
              "64b",
              "chunk-size",
              "32b");
      String indexType = index.replaceAll("[12]", "");
      FileIndexWriter writer =
          FileIndexer.create(indexType, type, new Options(options)).createWriter();
      for (int row = 0; row < ROWS; row++) {
        writer.writeRecord(row % 9 == 4 ? null : value.apply(row * 7 % 31 - 15));
      }
      INDEXES.put(name + " " + index, Map.of(indexType, writer.serializedBytes()));
    }
  }
}
