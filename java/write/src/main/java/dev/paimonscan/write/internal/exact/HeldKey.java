package dev.paimonscan.write.internal.exact;

import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;

/** The records of one key that wait for later flushes, one for each. */
final class HeldKey {
  /** The objects around a key's or a record's bytes. */
  private static final int OVERHEAD = 200;

  final List<KeyValue> layers = new ArrayList<>();
  private final BinaryRow key;
  private final Folder folder;
  private final Ceiling ceiling;

  /** Whether the key's first held record follows a delete that removed the row. */
  private final boolean startsAfresh;

  /** Whether more records may be folded into the top layer, and into the one beneath. */
  private boolean topOpen;

  private boolean lowerOpen;
  private long bytes;

  HeldKey(BinaryRow key, Folder folder, Ceiling ceiling, boolean startsAfresh) {
    this.key = key;
    this.folder = folder;
    this.ceiling = ceiling;
    this.startsAfresh = startsAfresh;
    bytes = OVERHEAD + key.getSizeInBytes();
  }

  long bytes() {
    return bytes;
  }

  void add(KeyValue record) {
    MergeRules rules = folder.rules;
    boolean folds = rules.folds(record.valueKind()) && ceiling.isReachedBy(record.value());
    ceiling.raise(record.value());
    if (layers.isEmpty() || !folder.mayFold) {
      push(record, folds);
    } else if (startsAfresh || topOpen && folds) {
      // A fold from the key's first record on is what any read would do.
      replaceTop(1, record);
    } else if (folds
        && top().valueKind().isRetract()
        && rules.undoes(record.value(), top().value())) {
      replaceTop(lowerOpen ? 2 : 1, record);
    } else {
      push(record, folds);
    }
  }

  /** The same records, folded as far as a lower ceiling allows. */
  HeldKey refolded(Ceiling lower) {
    HeldKey refolded = new HeldKey(key, folder, lower, startsAfresh);
    layers.forEach(refolded::add);
    return refolded;
  }

  private KeyValue top() {
    return layers.get(layers.size() - 1);
  }

  private void push(KeyValue record, boolean open) {
    layers.add(folder.copy(key, record));
    bytes += size(top());
    lowerOpen = topOpen;
    topOpen = open;
  }

  private void replaceTop(int count, KeyValue record) {
    List<KeyValue> merged = layers.subList(layers.size() - count, layers.size());
    KeyValue result = folder.fold(key, merged, record);
    for (KeyValue old : merged) {
      bytes -= size(old);
    }
    merged.clear();
    layers.add(result);
    bytes += size(result);
    lowerOpen = false;
    topOpen = true;
  }

  private static long size(KeyValue record) {
    return OVERHEAD + ((BinaryRow) record.value()).getSizeInBytes();
  }
}
