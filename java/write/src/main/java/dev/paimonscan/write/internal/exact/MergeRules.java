package dev.paimonscan.write.internal.exact;

import static org.apache.paimon.CoreOptions.MergeEngine.AGGREGATE;
import static org.apache.paimon.CoreOptions.MergeEngine.PARTIAL_UPDATE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.mergetree.compact.PartialUpdateMergeFunction;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;

/** What a table's options say about which records of a key may be merged ahead of its history. */
final class MergeRules {
  final boolean aggregates;
  final boolean removesOnDelete;
  final boolean removesOnSequenceGroup;
  final List<SequenceGroup> groups = new ArrayList<>();

  /** By column index: all value columns when aggregating, else the groups' aggregated members. */
  final Map<Integer, Aggregate> functions = new TreeMap<>();

  /** The groups whose upserts fold only when no earlier record of the key has a later sequence. */
  final List<SequenceGroup> orderedGroups = new ArrayList<>();

  /** Whether upserts fold at all. */
  final boolean foldsUpserts;

  /** Whether retractions fold like upserts. */
  final boolean foldsRetractions;

  /** Whether a retraction that removes no row can reach the merge. */
  final boolean retracts;

  /** Whether a retraction folds once an upsert has set these columns again; null if never. */
  private final int[] overwritten;

  MergeRules(FileStoreTable table) {
    CoreOptions options = table.coreOptions();
    RowType type = table.rowType();
    aggregates = options.mergeEngine() == AGGREGATE;
    removesOnDelete =
        aggregates
            ? options.aggregationRemoveRecordOnDelete()
            : options.toConfiguration().get(CoreOptions.PARTIAL_UPDATE_REMOVE_RECORD_ON_DELETE);
    removesOnSequenceGroup =
        !aggregates
            && options
                .toConfiguration()
                .contains(CoreOptions.PARTIAL_UPDATE_REMOVE_RECORD_ON_SEQUENCE_GROUP);
    if (aggregates) {
      for (int i = 0; i < type.getFieldCount(); i++) {
        if (!table.primaryKeys().contains(type.getFieldNames().get(i))) {
          addFunction(type, i, options, "last_non_null_value");
        }
      }
    } else {
      table.options().forEach((key, value) -> addGroup(type, key, value, options));
    }
    foldsUpserts =
        functions.values().stream().allMatch(Aggregate::isAssociative)
            && orderedGroups.stream().allMatch(SequenceGroup::isComparable);
    foldsRetractions =
        aggregates && functions.values().stream().allMatch(Aggregate::foldsRetractions);
    boolean onlyDeletes = options.toConfiguration().get(CoreOptions.IGNORE_UPDATE_BEFORE);
    retracts =
        !options.ignoreDelete()
            && (aggregates ? !(removesOnDelete && onlyDeletes) : !groups.isEmpty());
    overwritten = overwrittenColumns();
  }

  /** The other engines keep one whole record, wherever they meet it. */
  static boolean apply(FileStoreTable table) {
    return Arrays.asList(PARTIAL_UPDATE, AGGREGATE).contains(table.coreOptions().mergeEngine());
  }

  /** Whether any neighbouring records may be merged, as a compaction of some levels does. */
  boolean foldsEverything() {
    return foldsUpserts
        && orderedGroups.isEmpty()
        && !removesOnDelete
        && (!retracts || foldsRetractions);
  }

  /** Whether nothing before this record matters. */
  boolean removes(RowKind kind) {
    return removesOnDelete && kind == RowKind.DELETE;
  }

  /** Whether a record of this kind folds, as far as its sequences allow. */
  boolean folds(RowKind kind) {
    return kind.isAdd() ? foldsUpserts : foldsRetractions && !removes(kind);
  }

  /** Whether the upsert sets again whatever the retraction before it has cleared. */
  boolean undoes(InternalRow upsert, InternalRow retraction) {
    return overwritten != null
        && Arrays.stream(overwritten).allMatch(i -> retraction.isNullAt(i) || !upsert.isNullAt(i));
  }

  private int[] overwrittenColumns() {
    boolean possible =
        aggregates
            && functions.values().stream()
                .allMatch(each -> each.foldsRetractions() || each.is("last_non_null_value"));
    return !possible
        ? null
        : functions.keySet().stream()
            .filter(index -> !functions.get(index).foldsRetractions())
            .mapToInt(index -> index)
            .toArray();
  }

  private void addGroup(RowType type, String key, String value, CoreOptions options) {
    if (!PartialUpdateMergeFunction.isSequenceGroupOption(key)) {
      return;
    }
    SequenceGroup group =
        new SequenceGroup(
            type,
            PartialUpdateMergeFunction.sequenceGroupOrderingFields(key),
            PartialUpdateMergeFunction.sequenceGroupProtectedFields(value));
    groups.add(group);
    boolean ordered = false;
    for (int member : group.members) {
      Aggregate function = addFunction(type, member, options, null);
      ordered |= function != null && !function.isOrderFree();
    }
    if (ordered) {
      orderedGroups.add(group);
    }
  }

  private Aggregate addFunction(RowType type, int index, CoreOptions options, String otherwise) {
    DataField field = type.getFields().get(index);
    for (String name :
        new String[] {options.fieldAggFunc(field.name()), options.fieldsDefaultFunc(), otherwise}) {
      if (name != null) {
        functions.put(index, new Aggregate(field, name, options));
        break;
      }
    }
    return functions.get(index);
  }
}
