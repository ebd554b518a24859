package dev.paimonscan.table;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;

/** Seeded values of Paimon's types, drawn from few enough that filters match some. */
final class RandomValues {
  static final DataType[] SCALARS = {
    DataTypes.BOOLEAN(),
    DataTypes.TINYINT(),
    DataTypes.SMALLINT(),
    DataTypes.INT(),
    DataTypes.BIGINT(),
    DataTypes.FLOAT(),
    DataTypes.DOUBLE(),
    DataTypes.DECIMAL(9, 2),
    DataTypes.DECIMAL(18, 0),
    DataTypes.DECIMAL(38, 10),
    DataTypes.STRING(),
    DataTypes.BYTES(),
    DataTypes.DATE(),
    DataTypes.TIME(3),
    DataTypes.TIMESTAMP(3),
    DataTypes.TIMESTAMP(6),
    DataTypes.TIMESTAMP(9),
    DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6)
  };
  private static final double[] DOUBLES = {
    0.0, -0.0, 0.1, -1.5e10, Double.NaN, Double.NEGATIVE_INFINITY
  };
  private static final String[] STRINGS = {
    "", "a", "ab", "b\"\\", "\u00e9\ud83d\ude00", "a string of over sixteen bytes"
  };

  final Random random;

  RandomValues(long seed) {
    random = new Random(seed);
  }

  InternalRow[] rows(RowType type, int count) {
    return Stream.generate(() -> (InternalRow) value(type))
        .limit(count)
        .toArray(InternalRow[]::new);
  }

  Object valueOrNull(DataType type) {
    return random.nextInt(6) == 0 ? null : value(type);
  }

  Object value(DataType type) {
    int n = random.nextInt(6);
    long signed = n - 3;
    switch (type.getTypeRoot()) {
      case BOOLEAN:
        return n < 3;
      case TINYINT:
        return (byte) (signed * 42);
      case SMALLINT:
        return (short) (signed * 10_000);
      case INTEGER:
        return (int) signed * 700_000_000;
      case BIGINT:
        return signed << 61;
      case FLOAT:
        return (float) DOUBLES[n];
      case DOUBLE:
        return DOUBLES[n];
      case DATE:
        return (int) signed * 40_000;
      case TIME_WITHOUT_TIME_ZONE:
        return n * 17_000_001;
      case VARCHAR:
        return BinaryString.fromString(STRINGS[n]);
      case VARBINARY:
        return BinaryString.fromString(STRINGS[n]).toBytes();
      case VARIANT:
        return GenericVariant.fromJson("{\"n\":" + n + "}");
      case DECIMAL:
        DecimalType decimal = (DecimalType) type;
        BigInteger digits =
            BigInteger.TEN
                .pow(n % 2 == 0 ? 1 : decimal.getPrecision() - 1)
                .multiply(BigInteger.valueOf(2 * signed + 1));
        return Decimal.fromBigDecimal(
            new BigDecimal(digits, decimal.getScale()), decimal.getPrecision(), decimal.getScale());
      case TIMESTAMP_WITHOUT_TIME_ZONE:
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
        int precision = DataTypeChecks.getPrecision(type);
        return Timestamp.fromEpochMillis(
            signed * 1_000_000_000_123L, precision == 3 ? 0 : precision == 6 ? n * 1000 : n * 1001);
      case ARRAY:
        return new GenericArray(
            Stream.generate(() -> valueOrNull(((ArrayType) type).getElementType()))
                .limit(n)
                .toArray());
      case MAP:
      case MULTISET:
        Map<Object, Object> entries = new HashMap<>();
        for (int i = 0; i < n; i++) {
          if (type instanceof MapType) {
            entries.put(
                value(((MapType) type).getKeyType()), valueOrNull(((MapType) type).getValueType()));
          } else {
            entries.put(value(((MultisetType) type).getElementType()), i + 1);
          }
        }
        return new GenericMap(entries);
      default:
        return GenericRow.of(
            ((RowType) type).getFieldTypes().stream().map(this::valueOrNull).toArray());
    }
  }
}
