package dev.paimonscan.table.internal.rows;

import java.util.Arrays;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.InternalVector;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.Variant;

/** A stretch of a column: the elements of one ARRAY, or the keys or the values of one MAP. */
class HeapArray implements InternalArray {
  private final HeapColumn column;
  private final int start;
  private final int size;

  HeapArray(HeapColumn column, int start, int size) {
    this.column = column;
    this.start = start;
    this.size = size;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean isNullAt(int pos) {
    return column.isNull(start + pos);
  }

  @Override
  public boolean getBoolean(int pos) {
    return column.bool(start + pos);
  }

  @Override
  public byte getByte(int pos) {
    return column.bytes[start + pos];
  }

  @Override
  public short getShort(int pos) {
    return column.shorts[start + pos];
  }

  @Override
  public int getInt(int pos) {
    return column.ints[start + pos];
  }

  @Override
  public long getLong(int pos) {
    return column.longs[start + pos];
  }

  @Override
  public float getFloat(int pos) {
    return column.floats[start + pos];
  }

  @Override
  public double getDouble(int pos) {
    return column.doubles[start + pos];
  }

  @Override
  public BinaryString getString(int pos) {
    return column.string(start + pos);
  }

  @Override
  public Decimal getDecimal(int pos, int precision, int scale) {
    return column.decimal(start + pos);
  }

  @Override
  public Timestamp getTimestamp(int pos, int precision) {
    return column.timestamp(start + pos);
  }

  @Override
  public byte[] getBinary(int pos) {
    return column.binary(start + pos);
  }

  @Override
  public Variant getVariant(int pos) {
    return column.variant(start + pos);
  }

  @Override
  public Blob getBlob(int pos) {
    return column.blob(start + pos);
  }

  @Override
  public InternalArray getArray(int pos) {
    return column.array(start + pos);
  }

  @Override
  public InternalVector getVector(int pos) {
    return HeapVector.of(column, start + pos);
  }

  @Override
  public InternalMap getMap(int pos) {
    return column.map(start + pos);
  }

  @Override
  public InternalRow getRow(int pos, int numFields) {
    return column.row(start + pos);
  }

  @Override
  public boolean[] toBooleanArray() {
    withoutNulls();
    boolean[] values = new boolean[size];
    for (int i = 0; i < size; i++) {
      values[i] = getBoolean(i);
    }
    return values;
  }

  @Override
  public byte[] toByteArray() {
    return Arrays.copyOfRange(withoutNulls().bytes, start, start + size);
  }

  @Override
  public short[] toShortArray() {
    return Arrays.copyOfRange(withoutNulls().shorts, start, start + size);
  }

  @Override
  public int[] toIntArray() {
    return Arrays.copyOfRange(withoutNulls().ints, start, start + size);
  }

  @Override
  public long[] toLongArray() {
    return Arrays.copyOfRange(withoutNulls().longs, start, start + size);
  }

  @Override
  public float[] toFloatArray() {
    return Arrays.copyOfRange(withoutNulls().floats, start, start + size);
  }

  @Override
  public double[] toDoubleArray() {
    return Arrays.copyOfRange(withoutNulls().doubles, start, start + size);
  }

  private HeapColumn withoutNulls() {
    for (int i = 0; i < size; i++) {
      if (isNullAt(i)) {
        throw new IllegalStateException(
            "element " + i + " is NULL, which a primitive array cannot hold");
      }
    }
    return column;
  }
}
