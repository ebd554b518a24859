package dev.paimonscan.write.internal.exact;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.KeyValueFileReaderFactory;
import org.apache.paimon.operation.AbstractFileStoreWrite;
import org.apache.paimon.operation.FileStoreWrite;
import org.apache.paimon.reader.RecordReaderIterator;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;

/** Reads the highest sequences of single keys from the files of an open writer. */
final class StoredSequences {
  private final FileStoreTable table;
  private final FileStoreWrite<KeyValue> stock;
  private final List<SequenceGroup> groups;

  StoredSequences(FileStoreTable table, FileStoreWrite<KeyValue> stock, MergeRules rules) {
    this.table = table;
    this.stock = stock;
    groups = rules.orderedGroups;
  }

  /** A writer that never compacts keeps no list of its files. */
  boolean knowsFiles() {
    return !table.coreOptions().writeOnly();
  }

  /** Those that are not committed yet too. */
  Collection<DataFileMeta> files(BinaryRow partition, int bucket) {
    return ((AbstractFileStoreWrite<?>) stock)
        .writers()
        .get(partition)
        .get(bucket)
        .writer
        .dataFiles();
  }

  /** The ceiling of each of these keys alone. Paimon's buffer must be empty. */
  Map<InternalRow, Ceiling> of(BinaryRow partition, int bucket, Collection<BinaryRow> keys)
      throws Exception {
    KeyValueFileStore store = (KeyValueFileStore) table.store();
    NavigableMap<InternalRow, Ceiling> ceilings = new TreeMap<>(store.newKeyComparator());
    keys.forEach(key -> ceilings.put(key, new Ceiling(groups)));
    List<DataField> fields =
        groups.stream()
            .flatMap(group -> group.sequenceFields.stream())
            .distinct()
            .collect(Collectors.toList());
    ProjectedRow widened =
        ProjectedRow.from(table.rowType().getFields().stream().mapToInt(fields::indexOf).toArray());
    KeyValueFileReaderFactory readers =
        store
            .newReaderFactoryBuilder()
            .withReadValueType(new RowType(fields))
            .buildWithoutDeletionVector(partition, bucket);
    for (DataFileMeta file : files(partition, bucket)) {
      NavigableMap<InternalRow, Ceiling> within =
          ceilings.subMap(file.minKey(), true, file.maxKey(), true);
      if (!within.isEmpty()) {
        raise(within, readers, file, widened);
      }
    }
    return ceilings;
  }

  private static void raise(
      NavigableMap<InternalRow, Ceiling> ceilings,
      KeyValueFileReaderFactory readers,
      DataFileMeta file,
      ProjectedRow widened)
      throws Exception {
    Comparator<? super InternalRow> order = ceilings.comparator();
    InternalRow last = ceilings.lastKey();
    try (RecordReaderIterator<KeyValue> records =
        new RecordReaderIterator<>(readers.createRecordReader(file))) {
      while (records.hasNext()) {
        KeyValue record = records.next();
        if (order.compare(record.key(), last) > 0) {
          return;
        }
        Ceiling ceiling = ceilings.get(record.key());
        if (ceiling != null) {
          ceiling.raise(widened.replaceRow(record.value()));
        }
      }
    }
  }
}
