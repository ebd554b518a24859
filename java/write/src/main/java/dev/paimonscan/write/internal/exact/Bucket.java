package dev.paimonscan.write.internal.exact;

import dev.paimonscan.write.internal.exact.KeyMarks.Mark;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.operation.FileStoreWrite;

/**
 * The layers of one bucket. The lowest is Paimon's own buffer, so a key's first record passes
 * straight through. Paimon may flush that at any time, which is safe, since any stretch of records
 * that fold also folds.
 */
final class Bucket {
  private static final int REMOVED_KEY_OVERHEAD = 150;

  /** A key's stored sequences are read only if that may save more layers than this. */
  private static final int LAYERS_WORTH_A_LOOKUP = 8;

  private final FileStoreWrite<KeyValue> stock;
  private final BinaryRow partition;
  private final int number;
  private final Folder folder;
  private final MergeRules rules;
  private final StoredSequences sequences;

  /** Of all records so far, and of those before Paimon's buffer was last emptied. */
  private final Ceiling ceiling;

  private Ceiling flushedCeiling;

  private KeyMarks marks = new KeyMarks();
  private Map<BinaryRow, HeldKey> held = new HashMap<>();

  /** The keys whose last record in Paimon's buffer removes the row. */
  private Set<BinaryRow> removed = new HashSet<>();

  private long heldBytes;

  /** The count that the caller gave with its records, or 0. */
  int totalBuckets;

  Bucket(
      FileStoreWrite<KeyValue> stock,
      BinaryRow partition,
      int number,
      Folder folder,
      StoredSequences sequences,
      Ceiling stored) {
    this.stock = stock;
    this.partition = partition;
    this.number = number;
    this.folder = folder;
    this.sequences = sequences;
    rules = folder.rules;
    ceiling = stored;
    flushedCeiling = stored.copy();
  }

  boolean is(BinaryRow otherPartition, int otherNumber) {
    return number == otherNumber && partition.equals(otherPartition);
  }

  long bytes() {
    return marks.bytes() + heldBytes;
  }

  void write(KeyValue record) throws Exception {
    BinaryRow key = (BinaryRow) record.key();
    long hash = KeyMarks.hash(key);
    Mark mark = marks.get(hash);
    if (rules.removes(record.valueKind())) {
      remove(key, record);
      marks.put(hash, Mark.CLOSED);
    } else if (mark == Mark.ABSENT) {
      pass(record);
      marks.put(hash, folds(record, flushedCeiling) ? Mark.OPEN : Mark.CLOSED);
    } else if (mark == Mark.OPEN && folds(record, ceiling)) {
      pass(record);
    } else {
      hold(key, record);
      marks.put(hash, Mark.CLOSED);
    }
    ceiling.raise(record.value());
  }

  /**
   * Writes the held layers, and returns how many layers there were in all. The last stays in
   * Paimon's buffer, and the caller must have that flushed before the next record.
   */
  int drain() throws Exception {
    if (!held.isEmpty()) {
      flush();
      refoldDeepKeys();
    }
    List<HeldKey> keys = new ArrayList<>(held.values());
    int layer = 0;
    for (; !keys.isEmpty(); layer++) {
      if (layer > 0) {
        flush();
      }
      for (HeldKey key : keys) {
        pass(key.layers.get(layer));
      }
      int written = layer + 1;
      keys.removeIf(key -> key.layers.size() == written);
    }
    marks = new KeyMarks();
    held = new HashMap<>();
    removed = new HashSet<>();
    heldBytes = 0;
    flushedCeiling = ceiling.copy();
    return layer + 1;
  }

  /** Paimon has no other call that empties one bucket's buffer. */
  void flush() throws Exception {
    stock.compact(partition, number, false);
  }

  /** A key that is behind the bucket's ceiling may be in order by its own stored sequences. */
  private void refoldDeepKeys() throws Exception {
    if (!folder.mayFold
        || rules.orderedGroups.isEmpty()
        || !rules.foldsUpserts
        || !sequences.knowsFiles()) {
      return;
    }
    List<BinaryRow> deep = new ArrayList<>();
    held.forEach(
        (key, own) -> {
          int spare = own.layers.size() - LAYERS_WORTH_A_LOOKUP;
          if (spare > 1 && own.refolded(new Ceiling(rules.orderedGroups)).layers.size() < spare) {
            deep.add(key);
          }
        });
    if (!deep.isEmpty()) {
      Map<InternalRow, Ceiling> stored = sequences.of(partition, number, deep);
      deep.forEach(key -> held.put(key, held.get(key).refolded(stored.get(key).copy())));
    }
  }

  private boolean folds(KeyValue record, Ceiling earlier) {
    return rules.folds(record.valueKind()) && earlier.isReachedBy(record.value());
  }

  private void hold(BinaryRow key, KeyValue record) {
    HeldKey layers = held.get(key);
    if (layers == null) {
      BinaryRow copy = key.copy();
      layers = new HeldKey(copy, folder, ceiling.copy(), removed.contains(key));
      held.put(copy, layers);
    } else {
      heldBytes -= layers.bytes();
    }
    layers.add(record);
    heldBytes += layers.bytes();
  }

  /** However the records before a delete are merged, the delete is what remains. */
  private void remove(BinaryRow key, KeyValue delete) throws Exception {
    HeldKey layers = held.remove(key);
    if (layers != null) {
      heldBytes -= layers.bytes();
      if (!folder.mayFold) {
        for (KeyValue record : layers.layers) {
          pass(record);
        }
      }
    }
    pass(delete);
    if (!removed.contains(key)) {
      removed.add(key.copy());
      heldBytes += REMOVED_KEY_OVERHEAD + key.getSizeInBytes();
    }
  }

  private void pass(KeyValue record) throws Exception {
    if (totalBuckets == 0) {
      stock.write(partition, number, record);
    } else {
      stock.write(partition, number, totalBuckets, record);
    }
  }
}
