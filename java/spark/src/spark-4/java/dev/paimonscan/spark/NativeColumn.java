package dev.paimonscan.spark;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.types.VectorType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A column that Spark reads in place, from an {@code ArrowArray} of the C data interface. It needs
 * no Arrow library, whose C module Spark does not ship. Our arrays always start at offset 0.
 */
final class NativeColumn extends ColumnVector {
  /** The descriptor's choice of Arrow types that this class reads. */
  static final Map<String, Object> OUTPUT =
      Map.of("strings", "binary", "decimals", "narrow", "timestamps", "micros", "maps", "list");

  /** Places in an {@code ArrowArray}. */
  static final int STRUCT_BYTES = 80;

  private static final int LENGTH = 0;
  private static final int NULL_COUNT = 8;
  private static final int BUFFERS = 40;
  private static final int CHILDREN = 48;

  private static final DataType BYTES = DataTypes.BYTES();

  private final DataTypeRoot kind;
  private final NativeColumn[] children;

  /** What turns a stored long into Spark's: timestamps up to precision 3 are milliseconds. */
  private final long scale;

  /** The first unscaled value that is past a narrow decimal's precision. */
  private final long decimalEnd;

  private int nulls;
  private long validity;

  /** The values, or the offsets of bytes or elements. */
  private long values;

  private long bytes;

  NativeColumn(DataType type, org.apache.spark.sql.types.DataType sparkType) {
    super(sparkType);
    kind = type.getTypeRoot();
    scale = isTimestamp(type) && DataTypeChecks.getPrecision(type) <= 3 ? 1000 : 1;
    int digits = kind == DataTypeRoot.DECIMAL ? DataTypeChecks.getPrecision(type) : 0;
    decimalEnd = BigInteger.TEN.pow(Math.min(digits, Decimal.MAX_LONG_DIGITS())).longValue();
    List<DataType> parts = parts(type);
    children = new NativeColumn[parts.size()];
    for (int i = 0; i < children.length; i++) {
      children[i] = new NativeColumn(parts.get(i), sparkPart(sparkType, i));
    }
  }

  /** Whether Spark's value is the stored one. */
  static boolean holds(DataType type, boolean legacyTimestamps) {
    return switch (type.getTypeRoot()) {
      case BLOB, GEOMETRY, GEOGRAPHY -> false;
      default ->
          !(legacyTimestamps && isTimestamp(type))
              && parts(type).stream().allMatch(part -> holds(part, legacyTimestamps));
    };
  }

  /** Points the column at an array, and returns its length. */
  int bind(long array) {
    long buffers = Platform.getLong(null, array + BUFFERS);
    nulls = (int) Platform.getLong(null, array + NULL_COUNT);
    validity = nulls == 0 ? 0 : Platform.getLong(null, buffers);
    switch (kind) {
      case ROW, VARIANT -> values = 0;
      case CHAR, VARCHAR, BINARY, VARBINARY -> {
        values = Platform.getLong(null, buffers + 8);
        bytes = Platform.getLong(null, buffers + 16);
      }
      default -> values = Platform.getLong(null, buffers + 8);
    }
    long parts = Platform.getLong(null, array + CHILDREN);
    for (int i = 0; i < children.length; i++) {
      children[i].bind(Platform.getLong(null, parts + 8L * i));
    }
    return (int) Platform.getLong(null, array + LENGTH);
  }

  ColumnVector[] children() {
    return children.clone();
  }

  @Override
  public void close() {
    // The reader owns the batch.
  }

  @Override
  public boolean hasNull() {
    return nulls != 0;
  }

  @Override
  public int numNulls() {
    return nulls;
  }

  @Override
  public boolean isNullAt(int row) {
    return validity != 0 && !bit(validity, row);
  }

  @Override
  public boolean getBoolean(int row) {
    return bit(values, row);
  }

  @Override
  public byte getByte(int row) {
    return Platform.getByte(null, values + row);
  }

  @Override
  public short getShort(int row) {
    return Platform.getShort(null, values + 2L * row);
  }

  @Override
  public int getInt(int row) {
    return Platform.getInt(null, values + 4L * row);
  }

  @Override
  public long getLong(int row) {
    return Platform.getLong(null, values + 8L * row) * scale;
  }

  @Override
  public float getFloat(int row) {
    return Platform.getFloat(null, values + 4L * row);
  }

  @Override
  public double getDouble(int row) {
    return Platform.getDouble(null, values + 8L * row);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int digitsAfterPoint) {
    if (isNullAt(row)) {
      return null;
    }
    if (precision > Decimal.MAX_LONG_DIGITS()) {
      long at = values + 16L * row;
      ByteBuffer bigEndian = ByteBuffer.allocate(16);
      bigEndian.putLong(Platform.getLong(null, at + 8)).putLong(Platform.getLong(null, at));
      return Decimal.apply(new BigDecimal(new BigInteger(bigEndian.array()), digitsAfterPoint));
    }
    long unscaled = getLong(row);
    // A sum can outgrow its type. Spark notices that only in a value that tells its true precision.
    return -decimalEnd < unscaled && unscaled < decimalEnd
        ? Decimal.createUnsafe(unscaled, precision, digitsAfterPoint)
        : Decimal.apply(BigDecimal.valueOf(unscaled, digitsAfterPoint));
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : UTF8String.fromAddress(null, bytes + getInt(row), length(row));
  }

  @Override
  public byte[] getBinary(int row) {
    if (isNullAt(row)) {
      return null;
    }
    byte[] copy = new byte[length(row)];
    Platform.copyMemory(null, bytes + getInt(row), copy, Platform.BYTE_ARRAY_OFFSET, copy.length);
    return copy;
  }

  @Override
  public ColumnarArray getArray(int row) {
    return isNullAt(row) ? null : new ColumnarArray(children[0], getInt(row), length(row));
  }

  @Override
  public ColumnarMap getMap(int row) {
    NativeColumn[] entry = children[0].children;
    return isNullAt(row) ? null : new ColumnarMap(entry[0], entry[1], getInt(row), length(row));
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    // Spark has a variant's value before its metadata.
    return children[kind == DataTypeRoot.VARIANT ? 1 - ordinal : ordinal];
  }

  private int length(int row) {
    return getInt(row + 1) - getInt(row);
  }

  private static boolean bit(long bits, int row) {
    return (Platform.getByte(null, bits + (row >>> 3)) >> (row & 7) & 1) != 0;
  }

  private static boolean isTimestamp(DataType type) {
    return type.isAnyOf(
        DataTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE, DataTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
  }

  /** The types of the Arrow array's children. */
  private static List<DataType> parts(DataType type) {
    if (type instanceof RowType row) {
      return row.getFieldTypes();
    } else if (type instanceof ArrayType array) {
      return List.of(array.getElementType());
    } else if (type instanceof VectorType vector) {
      return List.of(vector.getElementType());
    } else if (type instanceof MapType map) {
      return List.of(entry(map.getKeyType(), map.getValueType()));
    } else if (type instanceof MultisetType set) {
      return List.of(entry(set.getElementType(), DataTypes.INT()));
    }
    return type.is(DataTypeRoot.VARIANT) ? List.of(BYTES, BYTES) : List.of();
  }

  private static DataType entry(DataType key, DataType value) {
    return RowType.builder().field("key", key).field("value", value).build();
  }

  private static org.apache.spark.sql.types.DataType sparkPart(
      org.apache.spark.sql.types.DataType type, int index) {
    if (type instanceof StructType struct) {
      return struct.fields()[index].dataType();
    } else if (type instanceof org.apache.spark.sql.types.ArrayType array) {
      return array.elementType();
    } else if (type instanceof org.apache.spark.sql.types.MapType map) {
      return new StructType().add("key", map.keyType()).add("value", map.valueType());
    }
    return org.apache.spark.sql.types.DataTypes.BinaryType;
  }
}
