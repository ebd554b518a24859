package dev.paimonscan.table.internal.rows;

import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;

/** One MAP or MULTISET: the same stretch of a column of keys and of a column of values. */
final class HeapMap implements InternalMap {
  private final HeapColumn[] keysAndValues;
  private final int start;
  private final int size;

  HeapMap(HeapColumn[] keysAndValues, int start, int size) {
    this.keysAndValues = keysAndValues;
    this.start = start;
    this.size = size;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public InternalArray keyArray() {
    return new HeapArray(keysAndValues[0], start, size);
  }

  @Override
  public InternalArray valueArray() {
    return new HeapArray(keysAndValues[1], start, size);
  }
}
