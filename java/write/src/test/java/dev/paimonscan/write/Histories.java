package dev.paimonscan.write;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.mergetree.compact.MergeFunction;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyTableUtils;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/** Random records for many keys of one kind of table, and what one pass over them gives. */
final class Histories {
  private static final String ORDER_FREE = "sum product min max bool_and bool_or";
  private static final String RETRACTABLE =
      "sum last_value last_non_null_value collect merge_map sum:float";
  private static final String EXACT = ORDER_FREE + " last_value last_non_null_value listagg";
  private static final String UPDATES = "merge-engine=partial-update";
  private static final String SUMS = "merge-engine=aggregation";

  /** {@code none} is a column with no function. */
  enum Kind {
    DEDUPLICATE("merge-engine=deduplicate", "none none", "+I +U -D", false),
    PLAIN(UPDATES, "none none none", "+I +U", false),
    REMOVING(
        UPDATES + " partial-update.remove-record-on-delete=true", "none none", "+I +U -U -D", true),
    GROUP_ORDER_FREE(UPDATES + " group", ORDER_FREE + " none", "+I +U", true),
    GROUP_ORDERED(UPDATES + " group", EXACT + " first_value merge_map collect none", "+I +U", true),
    GROUP_FLOAT(UPDATES + " group", "sum:float last_non_null_value", "+I", true),
    GROUP_RETRACTING(UPDATES + " group", RETRACTABLE + " none", "+I +U -U -D", true),
    GROUP_REMOVING(
        UPDATES + " group partial-update.remove-record-on-sequence-group=seq",
        "sum last_non_null_value none",
        "+I +U -D",
        true),
    AGGREGATES(SUMS, EXACT + " first_value first_non_null_value merge_map collect", "+I +U", false),
    AGGREGATES_FLOAT(SUMS, "sum:float sum", "+I", true),
    AGGREGATES_SUMS_RETRACTING(SUMS, "sum last_value", "+I +U -U -D", false),
    AGGREGATES_UNDONE(SUMS, "sum last_non_null_value", "+I +U -U", true),
    AGGREGATES_RETRACTING(SUMS, RETRACTABLE, "+I +U -U -D", true),
    AGGREGATES_RETRACTING_FIRST(SUMS, RETRACTABLE, "+I +U -U -D", true),
    AGGREGATES_REMOVING(
        SUMS + " aggregation.remove-record-on-delete=true", RETRACTABLE, "+I +U -U -D", true);

    final boolean stockDiffers;
    private final String options;
    private final String[] functions;
    private final String[] kinds;

    Kind(String options, String functions, String kinds, boolean stockDiffers) {
      this.options = options;
      this.functions = functions.split(" ");
      this.kinds = kinds.split(" ");
      this.stockDiffers = stockDiffers;
    }

    boolean isGrouped() {
      return options.contains(" group");
    }

    Schema schema(String more) {
      Schema.Builder schema = Schema.newBuilder().column("id", DataTypes.INT()).primaryKey("id");
      schema.options(Tables.options(options.replace(" group", ""), "bucket=1", more));
      List<String> members = new ArrayList<>();
      for (String function : functions) {
        String name = "c" + members.size();
        members.add(name);
        schema.column(name, type(function));
        if (!function.equals("none")) {
          schema.option("fields." + name + ".aggregate-function", function.split(":")[0]);
        }
      }
      if (isGrouped()) {
        schema.column("seq", DataTypes.INT());
        schema.option("fields.seq.sequence-group", String.join(",", members));
      }
      return schema.build();
    }
  }

  /** The first record of each key, then the others, with the keys interleaved. */
  final List<GenericRow> base = new ArrayList<>();

  final List<GenericRow> later = new ArrayList<>();
  private final List<List<GenericRow>> byKey = new ArrayList<>();
  private final Kind kind;
  private final Random random;

  Histories(Kind kind, long seed, int keys, int longest) {
    this.kind = kind;
    random = new Random(seed);
    List<Integer> turns = new ArrayList<>();
    for (int key = 0; key < keys; key++) {
      GenericRow first = record(key, kind != Kind.AGGREGATES_RETRACTING_FIRST);
      base.add(first);
      byKey.add(new ArrayList<>(Collections.singletonList(first)));
      turns.addAll(Collections.nCopies(random.nextInt(longest), key));
    }
    Collections.shuffle(turns, random);
    for (int key : turns) {
      GenericRow record = record(key, false);
      later.add(record);
      byKey.get(key).add(record);
    }
  }

  /** One pass of Paimon's merge function over each key's normalized records. Sorted. */
  List<String> model(FileStoreTable table) {
    MergeFunction<KeyValue> merge =
        PrimaryKeyTableUtils.createMergeFunctionFactory(table.schema()).create();
    InternalRowSerializer binary = new InternalRowSerializer(table.rowType());
    List<String> rows = new ArrayList<>();
    long number = 0;
    for (List<GenericRow> history : byKey) {
      merge.reset();
      for (GenericRow record : history) {
        if (kind != Kind.REMOVING || record.getRowKind() != RowKind.UPDATE_BEFORE) {
          InternalRow value = binary.toBinaryRow(normalized(record)).copy();
          InternalRow key = GenericRow.of(record.getField(0));
          merge.add(new KeyValue().replace(key, number++, record.getRowKind(), value));
        }
      }
      KeyValue result = merge.getResult();
      // Only lookup compaction gives a key's lone retraction to the merge function.
      boolean unmerged = history.size() == 1 && !table.coreOptions().needLookup();
      if (unmerged ? history.get(0).getRowKind().isAdd() : result.isAdd()) {
        rows.add(Tables.text(result.value(), table.rowType()));
      }
    }
    Collections.sort(rows);
    return rows;
  }

  private GenericRow normalized(GenericRow record) {
    boolean removes =
        kind.options.contains("remove-record-on-delete") && record.getRowKind() == RowKind.DELETE;
    if (!removes && !(kind.isGrouped() && record.isNullAt(record.getFieldCount() - 1))) {
      return record;
    }
    GenericRow blank = new GenericRow(record.getRowKind(), record.getFieldCount());
    blank.setField(0, record.getField(0));
    return blank;
  }

  private GenericRow record(int key, boolean inserts) {
    List<Object> values = new ArrayList<>(Collections.singletonList(key));
    for (String function : kind.functions) {
      values.add(random.nextInt(4) == 0 ? null : value(function));
    }
    if (kind.isGrouped()) {
      // Mostly rising, so that some records fold and some are late.
      int sequence = (inserts ? 0 : byKey.get(key).size()) + random.nextInt(4);
      values.add(random.nextInt(8) == 0 ? null : sequence);
    }
    String rowKind = inserts ? "+I" : kind.kinds[random.nextInt(kind.kinds.length)];
    return GenericRow.ofKind(RowKind.fromShortString(rowKind), values.toArray());
  }

  private static DataType type(String function) {
    switch (function) {
      case "sum:float":
        return DataTypes.FLOAT();
      case "bool_and":
      case "bool_or":
        return DataTypes.BOOLEAN();
      case "listagg":
        return DataTypes.STRING();
      case "collect":
        return DataTypes.ARRAY(DataTypes.INT());
      case "merge_map":
        return DataTypes.MAP(DataTypes.INT(), DataTypes.INT());
      default:
        return DataTypes.BIGINT();
    }
  }

  private Object value(String function) {
    int small = random.nextInt(4);
    switch (type(function).getTypeRoot()) {
      case FLOAT:
        return random.nextFloat() * (float) Math.pow(100, small);
      case BOOLEAN:
        return small < 2;
      case VARCHAR:
        return BinaryString.fromString("s" + small);
      case ARRAY:
        return new GenericArray(new int[] {small});
      case MAP:
        return new GenericMap(Collections.singletonMap(small, random.nextInt(100)));
      default:
        return 1L + random.nextInt(9);
    }
  }
}
