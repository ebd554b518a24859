package dev.paimonscan.trino.reading;

import dev.paimonscan.trino.types.Timestamps;
import dev.paimonscan.trino.types.TrinoTypes;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.Page;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Bitmap;
import io.trino.spi.block.Block;
import io.trino.spi.block.ByteArrayBlock;
import io.trino.spi.block.Fixed12Block;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.ShortArrayBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.block.VariantBlock;
import io.trino.spi.type.CharType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.MapType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;

/**
 * Copies Arrow arrays into Trino's blocks, a buffer at a time. Most have the same layout. But Trino
 * wants a NULL to have no length, and the fields of a NULL row to be NULL, neither of which Arrow
 * promises.
 */
final class ArrowBlocks {
  private final ArrowArray array;
  private final int rows;

  /** {@code null} if no row is NULL. */
  private final long[] validity;

  private ArrowBlocks(ArrowArray array, int rows, long[] parents) {
    this.array = array;
    this.rows = rows;
    long[] own = array.validity(rows);
    for (int i = 0; own != null && parents != null && i < own.length; i++) {
      own[i] &= parents[i];
    }
    validity = own == null ? parents : own;
  }

  static Page page(ArrowArray batch, RowType stored, List<Type> types) {
    return new Page(
        batch.length(),
        new ArrowBlocks(batch, batch.length(), null).fields(stored.getFieldTypes(), types));
  }

  private Block block(DataType stored, Type type) {
    Optional<long[]> valid = Optional.ofNullable(validity);
    return switch (stored.getTypeRoot()) {
      case BOOLEAN -> new ByteArrayBlock(rows, valid, booleans());
      case TINYINT -> new ByteArrayBlock(rows, valid, array.bytes(1, rows));
      case SMALLINT -> new ShortArrayBlock(rows, valid, array.shorts(rows));
      case INTEGER, DATE, FLOAT -> new IntArrayBlock(rows, valid, array.ints(rows));
      case BIGINT, DOUBLE -> new LongArrayBlock(rows, valid, array.longs(rows));
      case DECIMAL -> decimals((DecimalType) type);
      case TIME_WITHOUT_TIME_ZONE -> new LongArrayBlock(rows, valid, times());
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamps(new Timestamps(stored));
      case CHAR, VARCHAR, BINARY, VARBINARY, BLOB, GEOMETRY, GEOGRAPHY -> strings(type);
      case VARIANT ->
          VariantBlock.create(
              rows,
              field(0).strings(VarbinaryType.VARBINARY),
              field(1).strings(VarbinaryType.VARBINARY),
              valid);
      case ROW ->
          RowBlock.fromNotNullSuppressedFieldBlocks(
              rows, valid, fields(TrinoTypes.partsOf(stored), TrinoTypes.partsOf(type)));
      case ARRAY, VECTOR, MAP, MULTISET -> lists(TrinoTypes.partsOf(stored), type);
    };
  }

  private ArrowBlocks field(int index) {
    return new ArrowBlocks(array.child(index), rows, validity);
  }

  private Block[] fields(List<DataType> stored, List<Type> types) {
    Block[] blocks = new Block[types.size()];
    Arrays.setAll(blocks, i -> field(i).block(stored.get(i), types.get(i)));
    return blocks;
  }

  private byte[] booleans() {
    long[] bits = array.bits(1, rows);
    byte[] values = new byte[rows];
    for (int row = 0; row < rows; row++) {
      values[row] = (byte) (bits[row >>> 6] >>> row & 1);
    }
    return values;
  }

  private Block decimals(DecimalType type) {
    if (type.isShort()) {
      long[] values = array.longs(rows);
      for (int row = 0; row < rows; row++) {
        StoredValues.fitting(type, isNull(row) ? 0 : values[row]);
      }
      return new LongArrayBlock(rows, Optional.ofNullable(validity), values);
    }
    // Trino has the high half first.
    long[] halves = array.longs(2 * rows);
    for (int row = 0; row < rows; row++) {
      Int128 value =
          isNull(row)
              ? Int128.ZERO
              : StoredValues.fitting(type, Int128.valueOf(halves[2 * row + 1], halves[2 * row]));
      halves[2 * row] = value.getHigh();
      halves[2 * row + 1] = value.getLow();
    }
    return new Int128ArrayBlock(rows, Optional.ofNullable(validity), halves);
  }

  private long[] times() {
    int[] millis = array.ints(rows);
    long[] picos = new long[rows];
    for (int row = 0; row < rows; row++) {
      picos[row] = (long) millis[row] * io.trino.spi.type.Timestamps.PICOSECONDS_PER_MILLISECOND;
    }
    return picos;
  }

  /**
   * The library gives milliseconds up to the precision 3, microseconds up to 6, and then a struct
   * of milliseconds and nanoseconds.
   */
  private Block timestamps(Timestamps type) {
    boolean isStruct = type.precision() > 6;
    long[] values = (isStruct ? array.child(0) : array).longs(rows);
    int[] nanos = isStruct ? array.child(1).ints(rows) : null;
    int[] fine = type.isFine() ? new int[3 * rows] : null;
    for (int row = 0; row < rows && !type.isMicros(); row++) {
      if (isNull(row)) {
        continue;
      }
      long millis = values[row];
      int nanosOfMilli = isStruct ? nanos[row] : 0;
      if (!isStruct && type.precision() > 3) {
        millis = Math.floorDiv(values[row], 1000);
        nanosOfMilli = Math.floorMod(values[row], 1000) * 1000;
      }
      values[row] = type.longPart(millis, nanosOfMilli);
      if (fine != null) {
        Fixed12Block.encodeFixed12(values[row], type.intPart(nanosOfMilli), fine, row);
      }
    }
    Optional<long[]> valid = Optional.ofNullable(validity);
    return fine == null
        ? new LongArrayBlock(rows, valid, values)
        : new Fixed12Block(rows, valid, fine);
  }

  private Block strings(Type type) {
    int[] offsets = offsets();
    byte[] bytes = array.bytes(2, offsets[rows]);
    Slice slice = Slices.wrappedBuffer(bytes);
    if (type instanceof CharType || hasLongNulls(offsets)) {
      int start = 0;
      for (int row = 0; row < rows; row++) {
        int end = offsets[row + 1];
        int length = isNull(row) ? 0 : StoredValues.length(type, slice, start, end - start);
        System.arraycopy(bytes, start, bytes, offsets[row], length);
        offsets[row + 1] = offsets[row] + length;
        start = end;
      }
    }
    return new VariableWidthBlock(rows, slice, offsets, Optional.ofNullable(validity));
  }

  /** A map is a list of structs with a key and a value. */
  private Block lists(List<DataType> stored, Type type) {
    int[] offsets = offsets();
    ArrowBlocks elements = new ArrowBlocks(array.child(0), offsets[rows], null);
    List<Type> types = TrinoTypes.partsOf(type);
    Block[] parts =
        types.size() == 1
            ? new Block[] {elements.block(stored.getFirst(), types.getFirst())}
            : elements.fields(stored, types);
    if (hasLongNulls(offsets)) {
      int[] kept = dropNulls(offsets);
      Arrays.setAll(parts, i -> parts[i].copyPositions(kept, 0, offsets[rows]));
    }
    if (!(type instanceof MapType map)) {
      return ArrayBlock.fromElementBlock(rows, Optional.ofNullable(validity), offsets, parts[0]);
    }
    if (parts[0].hasNull()) {
      throw StoredValues.nullKey();
    }
    return map.createBlockFromKeyValue(Optional.ofNullable(validity), offsets, parts[0], parts[1]);
  }

  /** Rewrites the offsets so that NULLs are empty, and returns the elements that stay. */
  private int[] dropNulls(int[] offsets) {
    int[] kept = new int[offsets[rows]];
    int count = 0;
    int start = 0;
    for (int row = 0; row < rows; row++) {
      int end = offsets[row + 1];
      for (int element = start; element < end && !isNull(row); element++) {
        kept[count++] = element;
      }
      offsets[row + 1] = count;
      start = end;
    }
    return kept;
  }

  /** An array with no rows need not have the buffer. */
  private int[] offsets() {
    return rows == 0 ? new int[1] : array.ints(rows + 1);
  }

  private boolean hasLongNulls(int[] offsets) {
    for (int row = 0; validity != null && row < rows; row++) {
      if (offsets[row] != offsets[row + 1] && isNull(row)) {
        return true;
      }
    }
    return false;
  }

  private boolean isNull(int row) {
    return validity != null && !Bitmap.isSet(validity, 0, row);
  }
}
