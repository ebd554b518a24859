package dev.paimonscan.table.internal.rows;

import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.InternalVector;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.types.RowKind;

/**
 * A row of a batch, or of a ROW column. As with Paimon's readers, one object moves through all the
 * rows of a batch.
 */
public final class HeapRow implements InternalRow {
  private final HeapColumn[] columns;

  /** {@code null} while every row is an insert. */
  private byte[] kinds;

  public int index;

  public HeapRow(HeapColumn[] columns, byte[] kinds, int index) {
    this.columns = columns;
    this.kinds = kinds;
    this.index = index;
  }

  @Override
  public int getFieldCount() {
    return columns.length;
  }

  @Override
  public RowKind getRowKind() {
    return kinds == null ? RowKind.INSERT : RowKind.fromByteValue(kinds[index]);
  }

  @Override
  public void setRowKind(RowKind kind) {
    if (kinds == null) {
      kinds = new byte[index + 1];
    }
    kinds[index] = kind.toByteValue();
  }

  @Override
  public boolean isNullAt(int pos) {
    return columns[pos].isNull(index);
  }

  @Override
  public boolean getBoolean(int pos) {
    return columns[pos].bool(index);
  }

  @Override
  public byte getByte(int pos) {
    return columns[pos].bytes[index];
  }

  @Override
  public short getShort(int pos) {
    return columns[pos].shorts[index];
  }

  @Override
  public int getInt(int pos) {
    return columns[pos].ints[index];
  }

  @Override
  public long getLong(int pos) {
    return columns[pos].longs[index];
  }

  @Override
  public float getFloat(int pos) {
    return columns[pos].floats[index];
  }

  @Override
  public double getDouble(int pos) {
    return columns[pos].doubles[index];
  }

  @Override
  public BinaryString getString(int pos) {
    return columns[pos].string(index);
  }

  @Override
  public Decimal getDecimal(int pos, int precision, int scale) {
    return columns[pos].decimal(index);
  }

  @Override
  public Timestamp getTimestamp(int pos, int precision) {
    return columns[pos].timestamp(index);
  }

  @Override
  public byte[] getBinary(int pos) {
    return columns[pos].binary(index);
  }

  @Override
  public Variant getVariant(int pos) {
    return columns[pos].variant(index);
  }

  @Override
  public Blob getBlob(int pos) {
    return columns[pos].blob(index);
  }

  @Override
  public InternalArray getArray(int pos) {
    return columns[pos].array(index);
  }

  @Override
  public InternalVector getVector(int pos) {
    return HeapVector.of(columns[pos], index);
  }

  @Override
  public InternalMap getMap(int pos) {
    return columns[pos].map(index);
  }

  @Override
  public InternalRow getRow(int pos, int numFields) {
    return columns[pos].row(index);
  }
}
