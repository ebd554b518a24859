package dev.paimonscan.trino.reading;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.trino.spi.block.Bitmap;
import java.lang.foreign.MemorySegment;

/**
 * A view of the C data interface's {@code ArrowArray}. The library's arrays have the offset 0 at
 * every depth.
 */
@SuppressWarnings("restricted") // The struct's pointers come with no sizes.
record ArrowArray(MemorySegment struct) {
  static final int STRUCT_BYTES = 80;

  private static final int LENGTH = 0;
  private static final int NULL_COUNT = 8;
  private static final int BUFFERS = 40;
  private static final int CHILDREN = 48;

  int length() {
    return Math.toIntExact(struct.get(JAVA_LONG, LENGTH));
  }

  ArrowArray child(int index) {
    return new ArrowArray(pointer(CHILDREN, index).reinterpret(STRUCT_BYTES));
  }

  /** A bit a row, set for a value; {@code null} if no row is NULL. */
  long[] validity(int rows) {
    return struct.get(JAVA_LONG, NULL_COUNT) == 0 ? null : bits(0, rows);
  }

  long[] bits(int buffer, int count) {
    long[] words = new long[Bitmap.wordsForBits(count)];
    MemorySegment.ofArray(words)
        .copyFrom(buffer(buffer, Math.ceilDiv(count, Byte.SIZE), Byte.BYTES));
    return words;
  }

  byte[] bytes(int buffer, int count) {
    return buffer(buffer, count, Byte.BYTES).toArray(JAVA_BYTE);
  }

  short[] shorts(int count) {
    return buffer(1, count, Short.BYTES).toArray(JAVA_SHORT_UNALIGNED);
  }

  int[] ints(int count) {
    return buffer(1, count, Integer.BYTES).toArray(JAVA_INT_UNALIGNED);
  }

  long[] longs(int count) {
    return buffer(1, count, Long.BYTES).toArray(JAVA_LONG_UNALIGNED);
  }

  private MemorySegment buffer(int index, long count, int width) {
    return pointer(BUFFERS, index).reinterpret(count * width);
  }

  private MemorySegment pointer(int list, int index) {
    return struct
        .get(ADDRESS, list)
        .reinterpret((index + 1) * ADDRESS.byteSize())
        .getAtIndex(ADDRESS, index);
  }
}
