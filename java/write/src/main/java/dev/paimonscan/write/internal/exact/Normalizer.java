package dev.paimonscan.write.internal.exact;

import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.utils.InternalRowUtils;

/**
 * Takes from a record what Paimon heeds on some paths and ignores on others: a delete's values come
 * back unless a compaction has dropped it, and a key's only record is never merged at all.
 */
final class Normalizer {
  private final MergeRules rules;
  private final InternalRow.FieldGetter[] getters;

  /** The key, the partition and NOT NULL columns. */
  private final boolean[] kept;

  Normalizer(FileStoreTable table, MergeRules rules) {
    this.rules = rules;
    getters = InternalRowUtils.createFieldGetters(table.rowType().getFieldTypes());
    kept = new boolean[getters.length];
    for (int i = 0; i < kept.length; i++) {
      DataField field = table.rowType().getFields().get(i);
      kept[i] =
          !field.type().isNullable()
              || table.primaryKeys().contains(field.name())
              || table.partitionKeys().contains(field.name());
    }
  }

  /** The row to write, or {@code null} if the record has no effect. */
  InternalRow apply(RowKind kind, InternalRow row) {
    if (rules.removes(kind)) {
      GenericRow blank = copy(row);
      for (int i = 0; i < kept.length; i++) {
        clear(blank, i);
      }
      return blank;
    }
    if (rules.removesOnDelete && !rules.aggregates && kind == RowKind.UPDATE_BEFORE) {
      return null;
    }
    GenericRow changed = null;
    for (SequenceGroup group : rules.groups) {
      if (group.isAbsent(row)) {
        for (int member : group.members) {
          if (!row.isNullAt(member)) {
            changed = changed == null ? copy(row) : changed;
            clear(changed, member);
          }
        }
      }
    }
    return changed == null ? row : changed;
  }

  private void clear(GenericRow row, int index) {
    if (!kept[index]) {
      row.setField(index, null);
    }
  }

  private GenericRow copy(InternalRow row) {
    GenericRow copy = new GenericRow(row.getRowKind(), getters.length);
    for (int i = 0; i < getters.length; i++) {
      copy.setField(i, getters[i].getFieldOrNull(row));
    }
    return copy;
  }
}
