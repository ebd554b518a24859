package dev.paimonscan.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A count of rows must name the same place in a split for both readers. */
class RowOrderTest extends InWarehouse {
  private static List<String> inOrder(
      FileStoreTable table, boolean nativeEnabled, Predicate filter, Split split) throws Exception {
    List<String> rows = new ArrayList<>();
    new ResumableRead(table, nativeEnabled)
        .withFilter(filter)
        .createReader(split)
        .forEachRemaining(row -> rows.add(row.getRowKind() + text(row, table.rowType())));
    return rows;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "bucket=-1",
        "primary-key=k bucket=2 write-only=true",
        "primary-key=k bucket=1 num-sorted-run.compaction-trigger=3 target-file-size=1kb",
        "primary-key=k bucket=1 changelog-producer=input",
        "primary-key=k bucket=1 deletion-vectors.enabled=true",
        "primary-key=k bucket=1 merge-engine=partial-update file.format=orc"
      })
  void bothReadersGiveTheSameRowsInTheSameOrder(String options) throws Exception {
    create("t (k INT, v INT)", options);
    Random random = new Random(options.hashCode());
    StreamTableScan stream = table("t").newReadBuilder().newStreamScan();
    List<Split> splits = new ArrayList<>();
    for (int commit = 0; commit < 6; commit++) {
      int least = random.nextInt(4) * 1000;
      commit(
          "t",
          Stream.generate(() -> least + random.nextInt(1500) + "," + random.nextInt(100))
              .limit(1500)
              .toArray(String[]::new));
      splits.addAll(stream.plan().splits());
      splits.addAll(table("t").newReadBuilder().newScan().plan().splits());
    }
    FileStoreTable table = table("t");
    PredicateBuilder columns = new PredicateBuilder(table.rowType());
    int compared = 0;
    for (Split split : splits) {
      Predicate some =
          PredicateBuilder.and(
              columns.greaterThan(0, random.nextInt(2000)),
              columns.lessThan(1, random.nextInt(100)));
      for (Predicate filter : Arrays.asList(null, some)) {
        List<String> rows = inOrder(table, false, filter, split);
        assertEquals(rows, inOrder(table, true, filter, split));
        compared += rows.size();
      }
    }
    assertTrue(compared > 10_000);
  }
}
