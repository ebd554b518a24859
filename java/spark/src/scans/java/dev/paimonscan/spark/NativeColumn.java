package dev.paimonscan.spark;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeFamily;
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
 * A column that is filled from an {@code ArrowArray} of the C data interface. It needs no Arrow
 * library, whose C module Spark does not ship. Our arrays and their offsets always start at 0.
 *
 * <p>The buffers are copied to the heap in bulk, because Spark never says when its last thread has
 * let go of a batch or of a string in it. They only grow, so that even a reader that has kept a
 * batch too long stays within them.
 */
final class NativeColumn extends ColumnVector {
  /** The descriptor's choice of Arrow types that this class reads. */
  static final Map<String, Object> OUTPUT = new HashMap<>();

  static {
    OUTPUT.put("strings", "binary");
    OUTPUT.put("decimals", "narrow");
    OUTPUT.put("timestamps", "micros");
    OUTPUT.put("maps", "list");
  }

  /** Places in an {@code ArrowArray}. */
  static final int STRUCT_BYTES = 80;

  private static final int LENGTH = 0;
  private static final int NULL_COUNT = 8;
  private static final int BUFFERS = 40;
  private static final int CHILDREN = 48;

  private static final long START = Platform.BYTE_ARRAY_OFFSET;
  private static final byte[] NONE = {};
  private static final DataType BYTES = DataTypes.BYTES();

  private final DataTypeRoot kind;
  private final boolean isWideDecimal;
  private final NativeColumn[] children;

  /** What turns a stored long into Spark's: timestamps up to precision 3 are milliseconds. */
  private final long scale;

  /** The first unscaled value that is past a narrow decimal's precision. */
  private final long decimalEnd;

  private int nulls;
  private byte[] validity = NONE;

  /** The values, or the offsets of bytes or elements. */
  private byte[] values = NONE;

  private byte[] bytes = NONE;

  NativeColumn(DataType type, org.apache.spark.sql.types.DataType sparkType) {
    super(sparkType);
    kind = type.getTypeRoot();
    scale = isTimestamp(type) && DataTypeChecks.getPrecision(type) <= 3 ? 1000 : 1;
    int digits = kind == DataTypeRoot.DECIMAL ? DataTypeChecks.getPrecision(type) : 0;
    isWideDecimal = digits > Decimal.MAX_LONG_DIGITS();
    decimalEnd = BigInteger.TEN.pow(Math.min(digits, Decimal.MAX_LONG_DIGITS())).longValue();
    List<DataType> parts = parts(type);
    children = new NativeColumn[parts.size()];
    for (int i = 0; i < children.length; i++) {
      children[i] = new NativeColumn(parts.get(i), sparkPart(sparkType, i));
    }
  }

  /** Whether Spark's value is the stored one. */
  static boolean holds(DataType type, boolean legacyTimestamps) {
    // By name, since Paimon 2.0 lacks the last two.
    return !Arrays.asList("BLOB", "GEOMETRY", "GEOGRAPHY").contains(type.getTypeRoot().name())
        && !(legacyTimestamps && isTimestamp(type))
        && parts(type).stream().allMatch(part -> holds(part, legacyTimestamps));
  }

  /** Copies an array, and returns its length. */
  int fill(long array) {
    long length = Platform.getLong(null, array + LENGTH);
    long buffers = Platform.getLong(null, array + BUFFERS);
    nulls = (int) Platform.getLong(null, array + NULL_COUNT);
    validity = copy(buffers, nulls == 0 ? 0 : (length + 7) / 8, validity);
    values = copy(buffers + 8, valueBytes(length), values);
    if (kind.getFamilies().contains(DataTypeFamily.CHARACTER_STRING)
        || kind.getFamilies().contains(DataTypeFamily.BINARY_STRING)) {
      bytes = copy(buffers + 16, getInt((int) length), bytes);
    }
    long parts = Platform.getLong(null, array + CHILDREN);
    for (int i = 0; i < children.length; i++) {
      children[i].fill(Platform.getLong(null, parts + 8L * i));
    }
    return (int) length;
  }

  private long valueBytes(long length) {
    switch (kind) {
      case ROW:
      case VARIANT:
        return 0;
      case BOOLEAN:
        return (length + 7) / 8;
      case TINYINT:
        return length;
      case SMALLINT:
        return 2 * length;
      case INTEGER:
      case FLOAT:
      case DATE:
      case TIME_WITHOUT_TIME_ZONE:
        return 4 * length;
      case BIGINT:
      case DOUBLE:
      case DECIMAL:
      case TIMESTAMP_WITHOUT_TIME_ZONE:
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
        return (isWideDecimal ? 16 : 8) * length;
      default:
        return 4 * (length + 1);
    }
  }

  /** Copies the buffer whose address is at {@code pointer}, to {@code old} if it has room. */
  private static byte[] copy(long pointer, long size, byte[] old) {
    if (size == 0) {
      return old;
    }
    // With some to spare, since the next batch is likely to be of about this size.
    long roomy = Math.max(size, Math.min(size + size / 8, Integer.MAX_VALUE - 16));
    byte[] target = size <= old.length ? old : new byte[Math.toIntExact(roomy)];
    Platform.copyMemory(null, Platform.getLong(null, pointer), target, START, size);
    return target;
  }

  ColumnVector[] children() {
    return children.clone();
  }

  @Override
  public void close() {
    // The next batch uses the buffers again.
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
    return nulls != 0 && !bit(validity, row);
  }

  @Override
  public boolean getBoolean(int row) {
    return bit(values, row);
  }

  @Override
  public byte getByte(int row) {
    return Platform.getByte(values, START + row);
  }

  @Override
  public short getShort(int row) {
    return Platform.getShort(values, START + 2L * row);
  }

  @Override
  public int getInt(int row) {
    return Platform.getInt(values, START + 4L * row);
  }

  @Override
  public long getLong(int row) {
    return Platform.getLong(values, START + 8L * row) * scale;
  }

  @Override
  public float getFloat(int row) {
    return Platform.getFloat(values, START + 4L * row);
  }

  @Override
  public double getDouble(int row) {
    return Platform.getDouble(values, START + 8L * row);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int digitsAfterPoint) {
    if (isNullAt(row)) {
      return null;
    }
    if (precision > Decimal.MAX_LONG_DIGITS()) {
      long at = START + 16L * row;
      ByteBuffer bigEndian = ByteBuffer.allocate(16);
      bigEndian.putLong(Platform.getLong(values, at + 8)).putLong(Platform.getLong(values, at));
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
    return isNullAt(row) ? null : UTF8String.fromBytes(bytes, getInt(row), length(row));
  }

  @Override
  public byte[] getBinary(int row) {
    return isNullAt(row) ? null : Arrays.copyOfRange(bytes, getInt(row), getInt(row + 1));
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

  private static boolean bit(byte[] bits, int row) {
    return (bits[row >>> 3] >> (row & 7) & 1) != 0;
  }

  private static boolean isTimestamp(DataType type) {
    return type.isAnyOf(
        DataTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE, DataTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
  }

  /** The types of the Arrow array's children. */
  private static List<DataType> parts(DataType type) {
    switch (type.getTypeRoot()) {
      case ROW:
        return ((RowType) type).getFieldTypes();
      case ARRAY:
        return Collections.singletonList(((ArrayType) type).getElementType());
      case VECTOR:
        return Collections.singletonList(((VectorType) type).getElementType());
      case MAP:
        return entries(((MapType) type).getKeyType(), ((MapType) type).getValueType());
      case MULTISET:
        return entries(((MultisetType) type).getElementType(), DataTypes.INT());
      case VARIANT:
        return Arrays.asList(BYTES, BYTES);
      default:
        return Collections.emptyList();
    }
  }

  private static List<DataType> entries(DataType key, DataType value) {
    return Collections.singletonList(
        RowType.builder().field("key", key).field("value", value).build());
  }

  private static org.apache.spark.sql.types.DataType sparkPart(
      org.apache.spark.sql.types.DataType type, int index) {
    if (type instanceof StructType) {
      return ((StructType) type).fields()[index].dataType();
    } else if (type instanceof org.apache.spark.sql.types.ArrayType) {
      return ((org.apache.spark.sql.types.ArrayType) type).elementType();
    } else if (type instanceof org.apache.spark.sql.types.MapType) {
      org.apache.spark.sql.types.MapType map = (org.apache.spark.sql.types.MapType) type;
      return new StructType().add("key", map.keyType()).add("value", map.valueType());
    }
    return org.apache.spark.sql.types.DataTypes.BinaryType;
  }
}
