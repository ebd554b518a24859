package dev.paimonscan.internal;

import dev.paimonscan.Scan;
import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * A batch of one scan, copied into heap arrays by a single native call. The batch's Arrow arrays
 * are numbered depth first. They are used again by the next {@link #fill}, and so are longer than
 * their values.
 */
public final class HeapBatch {
  /** Validity, values, bytes and keys. {@code native/ffi/rows.rs} has the same layout. */
  private static final int SLOTS = 4;

  private final Handle scan;

  /** Only the library stores arrays here, so each has the element type that it expects. */
  private final Object[] slots;

  public HeapBatch(Scan scan, int arrays) {
    this.scan = scan.internalHandle();
    slots = new Object[arrays * SLOTS];
  }

  /** Copies the scan's next batch, and returns its number of rows, or -1 at the end. */
  public int fill() {
    return scan.call(id -> next(id, slots));
  }

  /** A bit a row, set for a value; null if no row is NULL. */
  public long[] validity(int array) {
    return (long[]) slots[array * SLOTS];
  }

  /**
   * The numbers, or the offsets of a binary or a list; null for a struct. Booleans are the bits of
   * longs, and a 128-bit decimal is two longs, the low half first.
   */
  public Object values(int array) {
    return slots[array * SLOTS + 1];
  }

  /** The bytes of a binary array; null for other types. */
  public byte[] bytes(int array) {
    return (byte[]) slots[array * SLOTS + 2];
  }

  /** For a dictionary array, the position of each row's value; null if that is the row itself. */
  public int[] keys(int array) {
    return (int[]) slots[array * SLOTS + 3];
  }

  /** Leaves the bytes of an array to whoever holds them: the next fill makes new ones. */
  public void detachBytes(int array) {
    slots[array * SLOTS + 2] = null;
  }

  /** The same for all of the arrays from {@code first} to before {@code end}. */
  public void detach(int first, int end) {
    Arrays.fill(slots, first * SLOTS, end * SLOTS, null);
  }

  /** Roughly the bytes that its arrays take. */
  public long size() {
    long size = 0;
    for (Object array : slots) {
      if (array != null) {
        size += (long) Array.getLength(array) * (array instanceof byte[] ? 1 : Integer.BYTES);
      }
    }
    return size;
  }

  private static native int next(long scan, Object[] slots);
}
