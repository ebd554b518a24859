package dev.paimonscan.table.internal.rows;

import org.apache.paimon.data.InternalVector;

/**
 * One VECTOR. Paimon 1.3 has no such interface, and never loads this class as long as others go
 * through {@link #of}.
 */
final class HeapVector extends HeapArray implements InternalVector {
  private HeapVector(HeapColumn elements, int start, int size) {
    super(elements, start, size);
  }

  static InternalVector of(HeapColumn column, int row) {
    return new HeapVector(
        column.children[0], column.ints[row], column.ints[row + 1] - column.ints[row]);
  }
}
