package dev.paimonscan.table.internal.rows;

import dev.paimonscan.internal.HeapBatch;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.memory.MemorySegment;

/**
 * One column of a batch, at any depth. Every type shares this one class, so that a getter is a few
 * loads and no call. Only the arrays of the column's own type are set.
 */
public final class HeapColumn {
  private static final long[] EXPIRED = {};

  /** A bit a row, set for a value; {@code null} if no row is NULL. */
  private long[] validity;

  byte[] bytes;
  short[] shorts;

  /** Also the offsets of strings, binaries, arrays and maps. */
  int[] ints;

  /** Also the bits of booleans, and the low and high halves of wide decimals. */
  long[] longs;

  float[] floats;
  double[] doubles;
  HeapColumn[] children;
  private int[] keys;
  private MemorySegment[] segments;
  private final ColumnShape shape;

  private HeapColumn(ColumnShape shape, HeapBatch batch) {
    this.shape = shape;
    validity = batch.validity(shape.node);
    Object values = batch.values(shape.node);
    if (values instanceof int[]) {
      ints = (int[]) values;
    } else if (values instanceof long[]) {
      longs = (long[]) values;
    } else if (values instanceof double[]) {
      doubles = (double[]) values;
    } else if (values instanceof float[]) {
      floats = (float[]) values;
    } else if (values instanceof short[]) {
      shorts = (short[]) values;
    } else {
      bytes = (byte[]) values;
    }
    byte[] text = batch.bytes(shape.node);
    if (text != null) {
      bytes = text;
      keys = batch.keys(shape.node);
      segments = new MemorySegment[] {MemorySegment.wrap(text)};
    }
    if (shape.children != null) {
      children = all(shape.children, batch);
    }
  }

  public static HeapColumn[] all(List<ColumnShape> shapes, HeapBatch batch) {
    HeapColumn[] columns = new HeapColumn[shapes.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = new HeapColumn(shapes.get(i), batch);
    }
    return columns;
  }

  /** Takes from the batch the arrays that the values of this top-level column point to. */
  void detach(HeapBatch batch) {
    if (shape.isNested) {
      batch.detach(shape.node, shape.end);
    } else {
      batch.detachBytes(shape.node);
    }
  }

  /**
   * Makes the row throw, before the arrays are filled again. So do the values that it gave, unless
   * their arrays were detached.
   */
  void expire(boolean withValues) {
    if (shape.isNested && !withValues) {
      return;
    }
    bytes = null;
    shorts = null;
    ints = null;
    longs = null;
    floats = null;
    doubles = null;
    validity = EXPIRED;
    if (segments != null && withValues) {
      segments[0] = null;
    }
    if (children != null) {
      Arrays.stream(children).forEach(child -> child.expire(withValues));
    }
  }

  boolean isNull(int row) {
    return isNull(validity, row);
  }

  /** {@code bits} is a batch's validity of one column, or {@code null} if it has no NULL. */
  public static boolean isNull(long[] bits, int row) {
    return bits != null && (bits[row >>> 6] >>> row & 1) == 0;
  }

  boolean bool(int row) {
    return (longs[row >>> 6] >>> row & 1) != 0;
  }

  BinaryString string(int row) {
    int entry = keys == null ? row : keys[row];
    int start = ints[entry];
    return new BinaryString(segments, start, ints[entry + 1] - start);
  }

  byte[] binary(int row) {
    int entry = keys == null ? row : keys[row];
    return Arrays.copyOfRange(bytes, ints[entry], ints[entry + 1]);
  }

  Decimal decimal(int row) {
    int precision = shape.precision;
    return Decimal.isCompact(precision)
        ? Decimal.fromUnscaledLong(longs[row], precision, shape.scale)
        : wide(row);
  }

  private Decimal wide(int row) {
    long low = longs[2 * row];
    long high = longs[2 * row + 1];
    BigDecimal value =
        high == low >> 63
            ? BigDecimal.valueOf(low, shape.scale)
            : new BigDecimal(
                new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array()),
                shape.scale);
    return Decimal.fromBigDecimal(value, shape.precision, shape.scale);
  }

  Timestamp timestamp(int row) {
    return Timestamp.fromEpochMillis(children[0].longs[row], children[1].ints[row]);
  }

  Blob blob(int row) {
    return shape.blobs == null ? Blob.fromData(binary(row)) : shape.blobs.reference(binary(row));
  }

  Variant variant(int row) {
    return new GenericVariant(children[1].binary(row), children[0].binary(row));
  }

  HeapArray array(int row) {
    int start = ints[row];
    return new HeapArray(children[0], start, ints[row + 1] - start);
  }

  HeapMap map(int row) {
    int start = ints[row];
    return new HeapMap(children[0].children, start, ints[row + 1] - start);
  }

  HeapRow row(int row) {
    return new HeapRow(children, null, row);
  }
}
