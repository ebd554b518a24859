package dev.paimonscan.write.internal.exact;

import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.memory.MemorySegmentUtils;

/**
 * The keys that are in Paimon's buffer, by a hash of 62 bits, and whether more records may join
 * them. Two keys with one hash only make the writer more careful.
 */
final class KeyMarks {
  enum Mark {
    ABSENT,
    OPEN,
    CLOSED
  }

  private static final Mark[] MARKS = Mark.values();
  private static final long MARK_BITS = 3;

  private long[] slots = new long[16];
  private int count;

  static long hash(BinaryRow key) {
    long hash = key.getSizeInBytes();
    // A binary row is made of whole words.
    for (int at = 0; at < key.getSizeInBytes(); at += Long.BYTES) {
      hash = mix(hash ^ MemorySegmentUtils.getLong(key.getSegments(), key.getOffset() + at));
    }
    return hash & ~MARK_BITS;
  }

  Mark get(long hash) {
    return MARKS[(int) (slots[find(hash)] & MARK_BITS)];
  }

  void put(long hash, Mark mark) {
    int at = find(hash);
    count += slots[at] == 0 ? 1 : 0;
    slots[at] = hash | mark.ordinal();
    if (count > slots.length / 4 * 3) {
      long[] old = slots;
      slots = new long[2 * old.length];
      for (long slot : old) {
        if (slot != 0) {
          slots[find(slot & ~MARK_BITS)] = slot;
        }
      }
    }
  }

  /** What it takes, with room for the next doubling when that is due. */
  long bytes() {
    return (count < slots.length / 4 * 3 ? 1L : 3L) * slots.length * Long.BYTES;
  }

  private int find(long hash) {
    int mask = slots.length - 1;
    int at = (int) (hash >>> 32) & mask;
    while (slots[at] != 0 && (slots[at] & ~MARK_BITS) != hash) {
      at = (at + 1) & mask;
    }
    return at;
  }

  /** The finalizer of SplitMix64. */
  private static long mix(long value) {
    value = (value ^ value >>> 30) * 0xbf58476d1ce4e5b9L;
    value = (value ^ value >>> 27) * 0x94d049bb133111ebL;
    return value ^ value >>> 31;
  }
}
