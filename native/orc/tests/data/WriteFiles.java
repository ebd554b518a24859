import java.math.*;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.function.*;
import java.util.zip.CRC32;
import org.apache.paimon.data.*;
import org.apache.paimon.format.*;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.options.Options;
import org.apache.paimon.types.*;
import org.apache.paimon.utils.*;

/**
 * Writes the ORC files of this folder with Paimon, and into expected.json a checksum of what Paimon
 * reads from each column. Run it here: java -cp 'PAIMON_AND_HADOOP_JARS/*' WriteFiles.java
 */
public class WriteFiles {
  static final int ROWS = 3300;
  static final LocalFileIO IO = LocalFileIO.create();
  static final Map<String, DataType> TYPES = new LinkedHashMap<>();
  static final Map<String, IntFunction<Object>> VALUES = new HashMap<>();
  static final List<Object> EXPECTED = new ArrayList<>();

  static void column(String name, DataType type, IntFunction<Object> value) {
    TYPES.put(name, type);
    VALUES.put(name, value);
  }

  static long noise(int i) {
    return new SplittableRandom(i).nextLong();
  }

  static BinaryString text(String text) {
    return BinaryString.fromString(text);
  }

  /** Centuries around 1970, and the seconds next to it. */
  @SuppressWarnings("deprecation") // The test files were written with this call.
  static Timestamp instant(int i, int unit) {
    long seconds = i % 3 == 0 ? i % 5 - 2 : (i % 200 - 100) * 91_234_567L;
    int nanos =
        i % 4 == 0 ? 0 : new int[] {999_999, 1_000_000, 123_456_789}[i % 7 % 3] / unit * unit;
    return Timestamp.fromInstant(Instant.ofEpochSecond(seconds, nanos));
  }

  public static void main(String[] arguments) throws Exception {
    column("id", DataTypes.INT(), i -> i);
    column("flag", DataTypes.BOOLEAN(), i -> i % 11 == 0 ? null : noise(i) > 0);
    column("tiny", DataTypes.TINYINT(), i -> (byte) (i / 200 % 2 == 0 ? i / 9 : -i));
    column("small", DataTypes.SMALLINT(), i -> i < 1200 ? null : (short) (-i * i / 400));
    column("widths", DataTypes.BIGINT(), i -> i % 16 > 11 ? 7L : noise(i) >> i / 16 % 64);
    column("outliers", DataTypes.BIGINT(), i -> (noise(i) >>> (i % 97 == 0 ? 5 + i / 64 : 59)) - 9);
    column("single", DataTypes.FLOAT(), i -> i % 7 == 0 ? null : i / 50 * -0.5f);
    column("double", DataTypes.DOUBLE(), i -> i == 1000 ? Double.NaN : i == 1 ? -0.0 : i / 100);
    column(
        "money",
        DataTypes.DECIMAL(18, 2),
        i -> Decimal.fromUnscaledLong(i % 50 == 0 ? noise(i) >> 5 + i / 50 : i / 8 * 5, 18, 2));
    column(
        "wide",
        DataTypes.DECIMAL(38, 9),
        i ->
            i % 20 > 0
                ? null
                : Decimal.fromBigDecimal(
                    BigDecimal.valueOf(noise(i)).scaleByPowerOfTen(i / 20 % 19 - 9), 38, 9));
    column("day", DataTypes.DATE(), i -> i * 300 - 700_000);
    column(
        "millis",
        DataTypes.TIMESTAMP(3),
        i -> Timestamp.fromEpochMillis(1_700_000_000_000L + i * 3_600_000L));
    column("nanos", DataTypes.TIMESTAMP(9), i -> i % 13 == 0 ? null : instant(i, 1));
    column("zoned", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6), i -> instant(i, 1000));
    column(
        "unique", DataTypes.STRING(), i -> i % 9 == 0 ? null : text(1000 + i + "é".repeat(i % 10)));
    column("repeated", DataTypes.STRING(), i -> i % 6 == 0 ? null : text("word ".repeat(i % 5)));
    column("padded", DataTypes.CHAR(5), i -> text("日 本".substring(0, i % 4)));
    column("bytes", DataTypes.BYTES(), i -> new byte[i >= 1500 && i < 1540 ? 5000 : i % 3]);
    column(
        "list",
        DataTypes.ARRAY(DataTypes.ARRAY(DataTypes.INT())),
        i ->
            i % 5 == 0
                ? null
                : new GenericArray(
                    Arrays.copyOf(
                        new Object[] {
                          new GenericArray(new Integer[] {i % 4, null}),
                          null,
                          new GenericArray(new int[0])
                        },
                        i % 4)));
    column(
        "map",
        DataTypes.MAP(DataTypes.STRING(), DataTypes.INT()),
        i ->
            i % 4 == 0
                ? null
                : new GenericMap(
                    i % 3 == 0
                        ? Map.of()
                        : Collections.singletonMap(
                            text("k" + i % 7), i % 2 == 0 ? null : i / 100)));
    column(
        "row",
        DataTypes.ROW(
            new DataField(100, "a", DataTypes.INT()), new DataField(101, "b", DataTypes.BOOLEAN())),
        i -> i % 3 == 0 ? null : GenericRow.of(i % 4 == 0 ? null : i / 10, i % 5 == 0));

    String[] all = TYPES.keySet().toArray(new String[0]);
    write("all", "zstd", "America/Los_Angeles", all, "orc.write.format", "0.12");
    write("version-1", "zlib", "GMT+08:00", all, "orc.write.format", "0.11");
    write(
        "instants",
        "zstd",
        "Asia/Shanghai",
        new String[] {"nanos", "zoned"},
        "orc.timestamp-ltz.legacy.type",
        "false");
    write(
        "none",
        "none",
        "UTC",
        new String[] {"id", "flag", "single", "repeated", "row"},
        "orc.write.format",
        "0.12");
    for (String codec : List.of("snappy", "lz4", "lzo")) {
      write(
          codec,
          codec,
          "UTC",
          new String[] {"id", "unique", "bytes"},
          "orc.compress.size",
          "65536");
    }
    Files.writeString(
        Paths.get("expected.json"), EXPECTED.toString().replace(", {\"file", ",\n{\"file") + "\n");
  }

  static void write(
      String name, String codec, String zone, String[] names, String key, String value)
      throws Exception {
    List<DataField> fields = new ArrayList<>();
    for (String column : names) {
      fields.add(new DataField(fields.size(), column, TYPES.get(column)));
    }
    RowType type = new RowType(fields);
    Options options =
        new Options(
            Map.of(
                "orc.row.index.stride",
                "1000",
                "orc.compress.size",
                "4096",
                "orc.stripe.row.count",
                "2100",
                "write.batch-size",
                "100"));
    options.set(key, value);
    org.apache.paimon.fs.Path path =
        new org.apache.paimon.fs.Path(Paths.get(name + ".orc").toAbsolutePath().toString());
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    try (var out = IO.newOutputStream(path, true);
        var writer =
            FileFormat.fromIdentifier("orc", options)
                .createWriterFactory(type)
                .create(out, codec)) {
      for (int i = 0; i < ROWS; i++) {
        int row = i;
        writer.addElement(
            GenericRow.of(
                Arrays.stream(names).map(column -> VALUES.get(column).apply(row)).toArray()));
      }
    }
    String host = name.equals("all") ? "Asia/Shanghai" : "UTC";
    TimeZone.setDefault(TimeZone.getTimeZone(host));
    CRC32[] sums = fields.stream().map(field -> new CRC32()).toArray(CRC32[]::new);
    FileFormat.fromIdentifier("orc", options)
        .createReaderFactory(type, type, List.of())
        .createReader(new FormatReaderContext(IO, path, IO.getFileSize(path), null, null))
        .forEachRemaining(
            row ->
                fields.forEach(
                    field ->
                        sums[field.id()].update(
                            (show(InternalRowUtils.get(row, field.id(), field.type()), field.type())
                                    + ";")
                                .getBytes())));
    EXPECTED.add(
        String.format(
            "{\"file\":\"%s.orc\",\"zone\":\"%s\",\"options\":{\"%s\":\"%s\"},\"checksums\":%s,\"type\":%s}",
            name,
            host,
            key,
            value,
            Arrays.stream(sums).map(CRC32::getValue).toList(),
            JsonSerdeUtil.toFlatJson(type)));
  }

  /** As `show` in the tests. */
  static String show(Object value, DataType type) {
    List<String> parts = new ArrayList<>();
    if (value instanceof Float || value instanceof Double) {
      return "" + Double.doubleToLongBits(((Number) value).doubleValue());
    } else if (value instanceof Decimal decimal) {
      return decimal.toBigDecimal().unscaledValue().toString();
    } else if (value instanceof Timestamp time) {
      BigDecimal millis =
          BigDecimal.valueOf(time.getMillisecond())
              .add(BigDecimal.valueOf(time.getNanoOfMillisecond(), 6));
      return millis
          .movePointRight(DataTypeChecks.getPrecision(type) - 3)
          .toBigIntegerExact()
          .toString();
    } else if (value instanceof BinaryString string) {
      return show(string.toBytes(), type);
    } else if (value instanceof byte[] bytes) {
      return Arrays.toString(bytes);
    } else if (value instanceof InternalArray array) {
      for (int i = 0; i < array.size(); i++) {
        parts.add(at(array, i, ((ArrayType) type).getElementType()));
      }
    } else if (value instanceof InternalMap map) {
      for (int i = 0; i < map.size(); i++) {
        parts.add(
            List.of(
                    at(map.keyArray(), i, ((MapType) type).getKeyType()),
                    at(map.valueArray(), i, ((MapType) type).getValueType()))
                .toString());
      }
    } else if (value instanceof InternalRow row) {
      for (int i = 0; i < row.getFieldCount(); i++) {
        parts.add(at(row, i, ((RowType) type).getTypeAt(i)));
      }
    } else {
      return String.valueOf(value);
    }
    return parts.toString();
  }

  static String at(DataGetters values, int i, DataType type) {
    return show(InternalRowUtils.get(values, i, type), type);
  }
}
