package dev.paimonscan.write.internal.exact;

import java.util.List;
import org.apache.paimon.CoreOptions.ChangelogProducer;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.mergetree.compact.MergeFunction;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyTableUtils;

/** Copies records, and folds them with the table's own merge function. */
final class Folder {
  final MergeRules rules;

  /** A changelog of the input must get each record. */
  final boolean mayFold;

  private final MergeFunction<KeyValue> merge;
  private final InternalRowSerializer rows;

  Folder(FileStoreTable table, MergeRules rules) {
    this.rules = rules;
    mayFold = table.coreOptions().changelogProducer() != ChangelogProducer.INPUT;
    merge = PrimaryKeyTableUtils.createMergeFunctionFactory(table.schema()).create();
    rows = new InternalRowSerializer(table.rowType());
  }

  KeyValue copy(BinaryRow key, KeyValue record) {
    BinaryRow value = rows.toBinaryRow(record.value()).copy();
    return new KeyValue().replace(key, KeyValue.UNKNOWN_SEQUENCE, record.valueKind(), value);
  }

  KeyValue fold(BinaryRow key, List<KeyValue> earlier, KeyValue last) {
    merge.reset();
    earlier.forEach(merge::add);
    // Aggregates expect the binary forms of arrays and maps, as in Paimon's own buffer.
    merge.add(copy(key, last));
    return copy(key, merge.getResult());
  }
}
