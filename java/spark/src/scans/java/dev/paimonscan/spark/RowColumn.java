package dev.paimonscan.spark;

import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Shows a field of rows, or the elements of an array, as a column. Nothing is converted: Spark gets
 * each value from the getter that it would have called on the row.
 */
final class RowColumn extends ColumnVector {
  private static final int ELEMENTS = -1;

  /** The row or array that has the value at a position; {@code null} within a null struct. */
  private final IntFunction<SpecializedGetters> holders;

  private final int field;
  private final int size;
  private ColumnVector[] children;

  private RowColumn(DataType type, IntFunction<SpecializedGetters> holders, int field, int size) {
    super(type);
    this.holders = holders;
    this.field = field;
    this.size = size;
  }

  /** A column for each field of {@code size} rows. */
  static ColumnVector[] fields(StructType type, IntFunction<SpecializedGetters> rows, int size) {
    return IntStream.range(0, type.size())
        .mapToObj(field -> new RowColumn(type.apply(field).dataType(), rows, field, size))
        .toArray(ColumnVector[]::new);
  }

  private static ColumnVector elements(DataType type, ArrayData array) {
    return new RowColumn(type, row -> array, ELEMENTS, array.numElements());
  }

  private int place(int row) {
    return field == ELEMENTS ? row : field;
  }

  @Override
  public void close() {
    // It holds nothing of its own.
  }

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, size).filter(this::isNullAt).count();
  }

  @Override
  public boolean isNullAt(int row) {
    SpecializedGetters holder = holders.apply(row);
    return holder == null || holder.isNullAt(place(row));
  }

  // Spark copies an array of numbers in bulk, and so also asks for those that are null.

  @Override
  public boolean getBoolean(int row) {
    return !isNullAt(row) && holders.apply(row).getBoolean(place(row));
  }

  @Override
  public byte getByte(int row) {
    return isNullAt(row) ? 0 : holders.apply(row).getByte(place(row));
  }

  @Override
  public short getShort(int row) {
    return isNullAt(row) ? 0 : holders.apply(row).getShort(place(row));
  }

  @Override
  public int getInt(int row) {
    return isNullAt(row) ? 0 : holders.apply(row).getInt(place(row));
  }

  @Override
  public long getLong(int row) {
    return isNullAt(row) ? 0 : holders.apply(row).getLong(place(row));
  }

  @Override
  public float getFloat(int row) {
    return isNullAt(row) ? 0 : holders.apply(row).getFloat(place(row));
  }

  @Override
  public double getDouble(int row) {
    return isNullAt(row) ? 0 : holders.apply(row).getDouble(place(row));
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return isNullAt(row) ? null : holders.apply(row).getDecimal(place(row), precision, scale);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : holders.apply(row).getUTF8String(place(row));
  }

  @Override
  public byte[] getBinary(int row) {
    return isNullAt(row) ? null : holders.apply(row).getBinary(place(row));
  }

  @Override
  public ColumnarArray getArray(int row) {
    if (isNullAt(row)) {
      return null;
    }
    ArrayData array = holders.apply(row).getArray(place(row));
    return new ColumnarArray(
        elements(((ArrayType) type).elementType(), array), 0, array.numElements());
  }

  @Override
  public ColumnarMap getMap(int row) {
    if (isNullAt(row)) {
      return null;
    }
    MapData map = holders.apply(row).getMap(place(row));
    return new ColumnarMap(
        elements(((MapType) type).keyType(), map.keyArray()),
        elements(((MapType) type).valueType(), map.valueArray()),
        0,
        map.numElements());
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    if (children == null) {
      StructType parts =
          type instanceof StructType
              ? (StructType) type
              : new StructType()
                  .add("value", DataTypes.BinaryType)
                  .add("metadata", DataTypes.BinaryType);
      children = fields(parts, row -> isNullAt(row) ? null : parts(row), size);
    }
    return children[ordinal];
  }

  /** A variant is the only other type whose column has children. */
  private InternalRow parts(int row) {
    return type instanceof StructType
        ? holders.apply(row).getStruct(place(row), ((StructType) type).size())
        : SparkLine.variantParts(holders.apply(row), place(row));
  }
}
