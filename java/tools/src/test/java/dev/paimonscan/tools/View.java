package dev.paimonscan.tools;

import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.internal.pieces.Pieces;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.table.system.SystemTableLoader;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/**
 * One way to read a table, such as an old snapshot or its changelog, and the rows that Paimon Java
 * returns for it.
 *
 * <p>Java reads all rows and columns once. What a query should return is worked out from those with
 * Paimon's own {@code Predicate.test}, so the faults of Java's pushdown do not enter.
 */
final class View {
  private final Map<String, String> options = new HashMap<>();
  private final Dice dice;
  private final FileStoreTable store;
  private final String systemTable;
  private final boolean streams;
  private final List<Split> splits = new ArrayList<>();
  private final List<InternalRow> rows = new ArrayList<>();
  private final List<List<Object>> values = new ArrayList<>();
  private final Map<Integer, Table> byBatchRows = new HashMap<>();

  /** With {@code plain}, the latest snapshot as it is. */
  View(Dice dice, FileStoreTable latest, boolean plain, boolean hasAvro) {
    this.dice = dice;
    Long last = latest.snapshotManager().latestSnapshotId();
    int end = last == null ? 0 : dice.between(1, last.intValue());
    String mode =
        plain || end == 0 ? "latest" : dice.pick("latest", "past", "past", "incremental", "stream");
    streams = mode.equals("stream");
    if (mode.equals("incremental") && end > 1) {
      options.put("incremental-between", dice.between(1, end - 1) + "," + end);
      // Older releases leave a changed row out of a diff unless it also sorts as the newer one.
      boolean diffs = Release.FROM_2_1 && !latest.primaryKeys().isEmpty();
      // Java's Avro reader shuffles a map's entries, and a diff then takes the row for changed.
      diffs &= !(hasAvro && latest.rowType().toString().matches(".*(MAP|MULTISET)<.*"));
      options.put(
          "incremental-between-scan-mode", dice.pick("auto", "delta", diffs ? "diff" : "delta"));
    } else if (!mode.equals("latest")) {
      options.put("scan.snapshot-id", Integer.toString(end));
    }
    if (dice.oneIn(3)) {
      options.put("paimon-scan.memory", Size.tightBudget(dice));
    }
    if (dice.oneIn(Size.LARGE ? 2 : 4)) {
      // To the library a host's files are remote ones, which it fetches ahead in windows.
      options.put("paimon-scan.host-io", "true");
    }
    boolean tracked = latest.options().containsKey("row-tracking.enabled");
    systemTable =
        plain || dice.oneIn(2)
            ? null
            : dice.pick("audit_log", tracked ? "row_tracking" : "audit_log", streams ? null : "ro");
    store = latest;
  }

  /** Plans and reads with Paimon Java. */
  void readWithJava() throws IOException {
    Table table = table(null);
    ReadBuilder builder = table.newReadBuilder();
    if (streams) {
      StreamTableScan scan = builder.newStreamScan();
      for (int step = 0; step < 4; step++) {
        splits.addAll(scan.plan().splits());
      }
    } else {
      splits.addAll(builder.newScan().plan().splits());
    }
    RowType type = table.rowType();
    Rows format = new Rows(type, store.options());
    builder
        .newRead()
        .createReader(splits)
        .forEachRemaining(
            row -> {
              values.add(format.of(row));
              GenericRow copy = new GenericRow(type.getFieldCount());
              for (int i = 0; i < type.getFieldCount(); i++) {
                copy.setField(
                    i,
                    InternalRowUtils.copy(
                        InternalRowUtils.get(row, i, type.getTypeAt(i)), type.getTypeAt(i)));
              }
              rows.add(copy);
            });
  }

  RandomQuery newQuery() {
    return new RandomQuery(dice, table(null).rowType(), rows);
  }

  /** Reads natively, and returns the number of rows or throws if they are not Java's. */
  int check(RandomQuery query) throws IOException {
    Rows format = new Rows(query.readType, store.options());
    List<List<Object>> all = new ArrayList<>();
    List<List<Object>> expected = new ArrayList<>();
    List<InternalRow> passing = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      all.add(format.normalized(query.project(values.get(i))));
      if (query.filter == null || query.filter.test(rows.get(i))) {
        expected.add(all.get(i));
        passing.add(rows.get(i));
      }
    }

    ReadBuilder builder =
        NativeReadBuilder.strict(table(query.batchRows)).withReadType(query.readType);
    builder = query.filter == null ? builder : builder.withFilter(query.filter);
    builder = query.limit == null ? builder : builder.withLimit(query.limit);
    builder = query.topN == null ? builder : builder.withTopN(query.topN);
    TableRead read = query.exact ? builder.newRead().executeFilter() : builder.newRead();
    // Planning costs more than reading. Without it, too, all the pruning is left to the native
    // reader.
    List<Split> planned =
        dice.oneIn(8) && query.exact && query.limit == null && query.topN == null
            ? plan(builder)
            : null;
    boolean plans = planned != null;
    List<List<Object>> actual = new ArrayList<>();
    List<Split> toRead = plans ? planned : splits;
    if (dice.oneIn(3)) {
      long largest = toRead.stream().mapToLong(Pieces::storedBytes).max().orElse(0);
      toRead = NativeReadBuilder.cut(builder, toRead, largest / dice.between(2, 7) + 1);
    }
    if (query.wantsAll()) {
      // The two readers must agree on where a piece ends.
      TableRead paimons = Pieces.withPaimonsReader(builder).newRead();
      for (Split split : toRead) {
        (Pieces.whole(split) != split && dice.oneIn(2) ? paimons : read)
            .createReader(split)
            .forEachRemaining(row -> actual.add(format.of(row)));
      }
    } else {
      read.createReader(toRead).forEachRemaining(row -> actual.add(format.of(row)));
    }
    if (plans) {
      for (List<List<Object>> side : Arrays.asList(expected, actual)) {
        // Pruning can leave a split that needs no merge, and all its rows are then inserts.
        side.forEach(row -> Collections.replaceAll(row, "+U", "+I"));
        side.sort(Comparator.comparing(Object::toString));
      }
    }

    if (query.topN != null && holdsTheBest(query, passing, expected, actual)) {
      return actual.size();
    }
    if (!query.exact && isSubsequence(expected, actual) && isSubsequence(actual, all)) {
      return actual.size();
    }
    int count =
        query.limit == null
            ? Math.max(expected.size(), actual.size())
            : Math.max(query.limit, actual.size());
    for (int i = 0; i < count; i++) {
      List<Object> left = i < expected.size() ? expected.get(i) : null;
      List<Object> right = i < actual.size() ? actual.get(i) : null;
      if (left == null ? right != null : !left.equals(right)) {
        throw new AssertionError(
            String.format(
                "%sJava has %d rows and native %d; row %d differs in %s%n  Java:   %s%n  native: %s",
                plans ? "planned with the filter, " : "",
                expected.size(),
                actual.size(),
                i,
                format.differingColumns(left, right),
                format.describe(left),
                format.describe(right)));
      }
    }
    return actual.size();
  }

  /** Whether {@code actual} is some of the {@code expected} rows, and has best ones as good. */
  private static boolean holdsTheBest(
      RandomQuery query,
      List<InternalRow> passing,
      List<List<Object>> expected,
      List<List<Object>> actual) {
    List<InternalRow> returned = new ArrayList<>();
    for (int i = 0; i < expected.size() && returned.size() < actual.size(); i++) {
      if (expected.get(i).equals(actual.get(returned.size()))) {
        returned.add(passing.get(i));
      }
    }
    Comparator<InternalRow> order = query.order();
    passing.sort(order);
    returned.sort(order);
    int count = Math.min(query.topN.limit(), passing.size());
    return returned.size() == actual.size()
        && returned.size() >= count
        && IntStream.range(0, count)
            .allMatch(i -> order.compare(passing.get(i), returned.get(i)) == 0);
  }

  @Override
  public String toString() {
    return (streams ? "stream " : "batch ")
        + (systemTable == null ? "" : "$" + systemTable + " ")
        + options;
  }

  /** The splits for a query's filter, or {@code null} where Paimon's planner is of no use. */
  private List<Split> plan(ReadBuilder builder) {
    // It fails on _ROW_ID, which has no statistics, and prunes files that are yet to be aggregated.
    boolean misprunes =
        "row_tracking".equals(systemTable)
            || store.options().containsKey("deletion-vectors.merge-on-read");
    try {
      return misprunes || streams || options.containsKey("incremental-between")
          ? null
          : builder.newScan().plan().splits();
    } catch (RuntimeException failure) {
      // It also casts the statistics of every column, which can fail after two changes of type.
      if (Failures.describe(failure).matches("(?s).*(Cannot|Failed to) cast.*")) {
        return null;
      }
      throw failure;
    }
  }

  private Table table(Integer batchRows) {
    return byBatchRows.computeIfAbsent(
        batchRows,
        key -> {
          FileStoreTable table = store.copy(options);
          if (batchRows != null) {
            table =
                table.copy(
                    Collections.singletonMap("paimon-scan.batch-rows", batchRows.toString()));
          }
          return systemTable == null ? table : SystemTableLoader.load(systemTable, table);
        });
  }

  private static boolean isSubsequence(List<List<Object>> part, List<List<Object>> whole) {
    Iterator<List<Object>> rest = whole.iterator();
    for (List<Object> row : part) {
      do {
        if (!rest.hasNext()) {
          return false;
        }
      } while (!rest.next().equals(row));
    }
    return true;
  }
}
