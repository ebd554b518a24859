package dev.paimonscan.tools;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.utils.RoaringBitmap32;

/**
 * Random values in Paimon's internal classes. Small ones repeat, so that filters and merges meet
 * them again.
 */
final class RandomValues {
  private static final long DAY = 86_400_000L;

  private RandomValues() {}

  static Object orNull(Dice dice, DataType type) {
    return type.isNullable() && dice.oneIn(5) ? null : of(dice, type);
  }

  static Object of(Dice dice, DataType type) {
    long number = dice.oneIn(2) ? dice.between(-3, 9) : dice.random.nextLong() >> dice.below(64);
    List<DataType> parts = Rows.partsOf(type);
    switch (type.getTypeRoot()) {
      case BOOLEAN:
        return dice.oneIn(2);
      case TINYINT:
        return (byte) number;
      case SMALLINT:
        return (short) number;
      case INTEGER:
        return (int) number;
      case BIGINT:
        return dice.oneIn(30) ? dice.pick(Long.MIN_VALUE, Long.MAX_VALUE) : number;
      case FLOAT:
        return (float) real(dice, number);
      case DOUBLE:
        return real(dice, number);
      case DECIMAL:
        int precision = DataTypeChecks.getPrecision(type);
        int scale = DataTypeChecks.getScale(type);
        BigInteger unscaled =
            BigInteger.valueOf(number)
                .pow(dice.pick(1, 1, 3))
                .remainder(BigInteger.TEN.pow(precision));
        return Decimal.fromBigDecimal(new BigDecimal(unscaled, scale), precision, scale);
      case CHAR:
      case VARCHAR:
        return BinaryString.fromString(text(dice)).substring(0, DataTypeChecks.getLength(type));
      case BINARY:
      case VARBINARY:
        int length = DataTypeChecks.getLength(type);
        byte[] bytes =
            new byte[type.is(DataTypeRoot.BINARY) ? length : dice.below(Math.min(length, 20))];
        for (int i = 0; i < bytes.length; i++) {
          bytes[i] = (byte) (int) dice.pick(0, 65, 127, 128, 255);
        }
        return bytes;
      case DATE:
        return (int) (number % 100_000);
      case TIME_WITHOUT_TIME_ZONE:
        return (int) Math.floorMod(number, 86_400L) * 1000
            + (DataTypeChecks.getPrecision(type) == 0 ? 0 : dice.pick(0, 500, 123));
      case TIMESTAMP_WITHOUT_TIME_ZONE:
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
        return timestamp(dice, DataTypeChecks.getPrecision(type));
      case VARIANT:
        return GenericVariant.fromJson(
            dice.pick(
                "null", "1.5", "\"s\"", "[1,null,{}]", "{\"a\":" + number + ",\"b\":[true]}"));
      case ARRAY:
        Object[] elements = new Object[dice.below(4)];
        for (int i = 0; i < elements.length; i++) {
          elements[i] = orNull(dice, parts.get(0));
        }
        return new GenericArray(elements);
      case MAP:
      case MULTISET:
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int count = dice.below(4); count > 0; count--) {
          Object key = of(dice, parts.get(0));
          // Byte arrays are not equal by their contents.
          if (entries.keySet().stream().noneMatch(other -> Objects.deepEquals(key, other))) {
            entries.put(key, orNull(dice, parts.get(1)));
          }
        }
        return new GenericMap(entries);
      default:
        return GenericRow.of(parts.stream().map(part -> orNull(dice, part)).toArray());
    }
  }

  /** A value for {@code rbm32}. */
  static byte[] bitmap(Dice dice) {
    RoaringBitmap32 bitmap = new RoaringBitmap32();
    int start = dice.pick(0, 65_530, 1 << 20);
    for (int count = dice.below(12), step = dice.between(1, 3); count > 0; count--) {
      bitmap.add(start + count * step);
    }
    return bitmap.serialize();
  }

  private static double real(Dice dice, long number) {
    return dice.oneIn(12)
        ? dice.pick(Double.NaN, -0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 1e-30)
        : number / dice.pick(1.0, 4.0, 10.0);
  }

  private static String text(Dice dice) {
    StringBuilder text = new StringBuilder();
    for (int count = dice.pick(0, 1, 1, 1, 2, 2, 4); count > 0; count--) {
      text.append(
          dice.pick(
              "a",
              "b",
              "ab",
              "Z",
              "7",
              " ",
              "%",
              "_",
              ",",
              "é",
              "日本",
              "😀",
              "a long shared prefix/"));
    }
    return text.toString();
  }

  /**
   * Around noon in UTC, away from the hours that common zones skip, which Java misreads from ORC.
   */
  private static Timestamp timestamp(Dice dice, int precision) {
    long day =
        dice.pick(
            19_000 + dice.below(3),
            dice.between(-25_000, 50_000),
            dice.between(-100_000, 2_000_000));
    long unit = (long) Math.pow(10, 9 - precision);
    long nanos = dice.oneIn(2) ? 0 : dice.random.nextLong(3_600_000_000_000L) / unit * unit;
    return Timestamp.fromEpochMillis(
        day * DAY + DAY / 2 + nanos / 1_000_000, (int) (nanos % 1_000_000));
  }
}
