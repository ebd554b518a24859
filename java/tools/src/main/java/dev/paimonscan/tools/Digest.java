package dev.paimonscan.tools;

import java.util.List;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.RowType;

/**
 * A 64-bit hash of rows in order. It touches every value, and costs little enough to time a reader
 * through.
 */
final class Digest {
  private interface Part {
    void add(DataGetters source, int at);
  }

  private static final long NULL = 0x5BD1E9955BD1E995L;

  private final Part[] columns;
  long hash;
  long rows;

  Digest(RowType type) {
    columns = parts(type.getFieldTypes());
  }

  void add(InternalRow row) {
    mix(row.getRowKind().toByteValue());
    fields(row, columns);
    rows++;
  }

  private void mix(long value) {
    hash = (hash + value + 1) * 0x9E3779B97F4A7C15L;
    hash ^= hash >>> 32;
  }

  private void mix(byte[] bytes) {
    long word = bytes.length;
    for (int i = 0; i < bytes.length; i++) {
      if (i % 8 == 0) {
        mix(word);
      }
      word = word << 8 | bytes[i] & 0xFF;
    }
    mix(word);
  }

  private void nullable(DataGetters source, int at, Part part) {
    if (source.isNullAt(at)) {
      mix(NULL);
    } else {
      part.add(source, at);
    }
  }

  /** Where a cast overflows, Paimon says that the value is not NULL and then returns null. */
  private void decimal(Decimal value) {
    if (value == null) {
      mix(NULL);
    } else if (value.isCompact()) {
      mix(value.toUnscaledLong());
    } else {
      mix(value.toUnscaledBytes());
    }
  }

  private void fields(InternalRow row, Part[] parts) {
    for (int i = 0; i < parts.length; i++) {
      nullable(row, i, parts[i]);
    }
  }

  private void elements(InternalArray array, Part part) {
    mix(array.size());
    for (int i = 0; i < array.size(); i++) {
      nullable(array, i, part);
    }
  }

  private Part[] parts(List<DataType> types) {
    return types.stream().map(this::part).toArray(Part[]::new);
  }

  private Part part(DataType type) {
    Part[] inner = parts(Rows.partsOf(type));
    // By name, since older releases lack some of these types.
    switch (type.getTypeRoot().name()) {
      case "BOOLEAN":
        return (source, at) -> mix(source.getBoolean(at) ? 1 : 0);
      case "TINYINT":
        return (source, at) -> mix(source.getByte(at));
      case "SMALLINT":
        return (source, at) -> mix(source.getShort(at));
      case "INTEGER":
      case "DATE":
      case "TIME_WITHOUT_TIME_ZONE":
        return (source, at) -> mix(source.getInt(at));
      case "BIGINT":
        return (source, at) -> mix(source.getLong(at));
      case "FLOAT":
        return (source, at) -> mix(Float.floatToIntBits(source.getFloat(at)));
      case "DOUBLE":
        return (source, at) -> mix(Double.doubleToLongBits(source.getDouble(at)));
      case "DECIMAL":
        int digits = DataTypeChecks.getPrecision(type);
        int scale = DataTypeChecks.getScale(type);
        return (source, at) -> decimal(source.getDecimal(at, digits, scale));
      case "TIMESTAMP_WITHOUT_TIME_ZONE":
      case "TIMESTAMP_WITH_LOCAL_TIME_ZONE":
        int precision = DataTypeChecks.getPrecision(type);
        return (source, at) -> {
          Timestamp value = source.getTimestamp(at, precision);
          mix(value.getMillisecond());
          mix(value.getNanoOfMillisecond());
        };
      case "CHAR":
      case "VARCHAR":
        return (source, at) -> mix(source.getString(at).toBytes());
      case "VARIANT":
        return (source, at) -> {
          mix(source.getVariant(at).metadata());
          mix(source.getVariant(at).value());
        };
      case "BLOB":
        return (source, at) -> mix(source.getBlob(at).toData());
      case "ROW":
        return (source, at) -> fields(source.getRow(at, inner.length), inner);
      case "ARRAY":
        return (source, at) -> elements(source.getArray(at), inner[0]);
      case "VECTOR":
        return (source, at) -> elements(InternalArray.class.cast(source.getVector(at)), inner[0]);
      case "MAP":
      case "MULTISET":
        return (source, at) -> {
          InternalMap map = source.getMap(at);
          elements(map.keyArray(), inner[0]);
          elements(map.valueArray(), inner[1]);
        };
      default:
        return (source, at) -> mix(source.getBinary(at));
    }
  }
}
