package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.paimonscan.ScanException;
import dev.paimonscan.compat.Release;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.system.SystemTableLoader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SystemTablesTest {
  private Warehouse warehouse;

  @BeforeEach
  void open(@TempDir File folder) throws Exception {
    warehouse = new Warehouse(folder);
  }

  private FileStoreTable history() throws Exception {
    FileStoreTable table = warehouse.create("t", "partition=p", "primary-key=p,k", "bucket=1");
    warehouse.commit(table, Warehouse.row("a", 1, "x"), Warehouse.row("b", 2, "y"));
    table.createTag("first");
    table.createBranch("side", "first");
    warehouse.commit(table, Warehouse.delete("a", 1, "x"), Warehouse.row("c", 3, "z"));
    table.consumerManager().resetConsumer("reader", new org.apache.paimon.consumer.Consumer(2));
    return table;
  }

  private static List<String> names() {
    return SystemTableLoader.SYSTEM_TABLES.stream()
        .filter(name -> !name.equals("row_tracking"))
        .collect(Collectors.toList());
  }

  @Test
  void everySystemTableOfTheReleaseReadsAsInPaimon() throws Exception {
    history();
    for (String name : names()) {
      for (String prefix : new String[] {"t$", "t$branch_side$"}) {
        Table table = warehouse.table(prefix + name);
        assertEquals(
            Rows.of(table.newReadBuilder()),
            Rows.of(NativeReadBuilder.strict(table)),
            prefix + name);
      }
    }
  }

  @Test
  void aCommitBetweenPlanningAndReadingDoesNotShow() throws Exception {
    FileStoreTable table = history();
    Map<String, List<String>> expected = new HashMap<>();
    Map<String, List<Split>> plans = new HashMap<>();
    for (String name : names()) {
      Table system = warehouse.table("t$" + name);
      expected.put(name, Rows.of(system.newReadBuilder()));
      plans.put(
          name,
          NativeReadBuilderTest.shipped(
              new ArrayList<>(NativeReadBuilder.strict(system).newScan().plan().splits())));
    }
    warehouse.commit(table, Warehouse.row("d", 4, "late"));
    table.createTag("late");
    table.createBranch("late");
    warehouse.alter("t", "snapshot.num-retained.min=20");
    for (String name : names()) {
      assertEquals(
          expected.get(name),
          Rows.of(NativeReadBuilder.strict(warehouse.table("t$" + name)), plans.get(name)),
          name);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "scan.snapshot-id=1",
        "scan.tag-name=first",
        "scan.timestamp-millis=9000000000000",
        "scan.mode=compacted-full",
        "scan.file-creation-time-millis=1",
        "incremental-between=1,2",
        "incremental-between-timestamp=1,9000000000000"
      })
  void filesFollowTheScanOptions(String option) throws Exception {
    history();
    Rows.assertSameAsPaimon(
        warehouse.table("t$files").copy(Warehouse.options(option)), query -> query);
  }

  @Test
  void partitionsOfARangeAreThoseThatItChanged() throws Exception {
    history();
    Table partitions =
        warehouse.table("t$partitions").copy(Warehouse.options("incremental-between=1,2"));
    assertEquals(2, Rows.of(NativeReadBuilder.strict(partitions)).size());
  }

  @Test
  void metadataIsFilteredAndProjected() throws Exception {
    history();
    Table snapshots = warehouse.table("t$snapshots");
    Predicate second = new PredicateBuilder(snapshots.rowType()).equal(0, 2L);
    assertEquals(
        Arrays.asList("+I[2]"),
        Rows.of(
            NativeReadBuilder.strict(snapshots).withFilter(second).withProjection(new int[] {0})));
  }

  @Test
  void aLiteralMayBeAPlainString() throws Exception {
    history().createTag("second");
    Table tags = warehouse.table("t$tags");
    Predicate first = new PredicateBuilder(tags.rowType()).equal(0, "first");
    assertEquals(
        Arrays.asList("+I[first]"),
        Rows.of(NativeReadBuilder.strict(tags).withFilter(first).withProjection(new int[] {0})));
  }

  @Test
  void paimonsOwnMetadataSplitsAreLeftToPaimon() throws Exception {
    history();
    Table snapshots = warehouse.table("t$snapshots");
    List<Split> splits = snapshots.newReadBuilder().newScan().plan().splits();
    assertThrows(
        ScanException.Unsupported.class,
        () -> Rows.of(NativeReadBuilder.strict(snapshots), splits));
    assertEquals(
        Rows.of(snapshots.newReadBuilder()), Rows.of(NativeReadBuilder.of(snapshots), splits));
  }

  @Test
  void rowTrackingColumnsAreRead() throws Exception {
    warehouse.commit(
        warehouse.create("t", "row-tracking.enabled=true"),
        Warehouse.row("a", 1, "x"),
        Warehouse.row("a", 2, "y"));
    Table tracked = warehouse.table("t$row_tracking");
    Rows.assertSameAsPaimon(tracked, query -> query);
    Rows.assertSameAsPaimon(warehouse.table("t"), query -> query.withReadType(tracked.rowType()));
    PredicateBuilder is = new PredicateBuilder(tracked.rowType());
    assertEquals(
        Arrays.asList("+I[a, 2, y, 1, 1]"),
        Rows.filtered(NativeReadBuilder.strict(tracked).withFilter(is.equal(3, 1L))));
  }

  @Test
  void aFallbackBranchShowsThroughSystemTablesAndDecorators() throws Exception {
    FileStoreTable table = warehouse.createWithFallback("t");
    List<String> both = Arrays.asList("+I[a, 1, main]", "+I[b, 2, old]");
    assertEquals(both, Rows.of(NativeReadBuilder.strict(table)));
    assertEquals(
        both,
        Rows.of(
            NativeReadBuilder.strict(
                SystemTableLoader.load("ro", Decorators.guarded(table, () -> {})))));
    for (String name : new String[] {"audit_log", "files", "partitions"}) {
      Rows.assertSameAsPaimon(warehouse.table("t$" + name), query -> query);
    }
  }

  @Test
  void aPrimaryBranchGoesFirst() throws Exception {
    assumeFalse(Release.hostIsBefore(Release.V1_4));
    FileStoreTable table = warehouse.create("t", "partition=p");
    table.createBranch("new");
    warehouse.commit(table, Warehouse.row("a", 1, "hidden"), Warehouse.row("b", 2, "main"));
    warehouse.commit(warehouse.table("t$branch_new"), Warehouse.row("a", 3, "new"));
    assertEquals(
        Arrays.asList("+I[a, 3, new]", "+I[b, 2, main]"),
        Rows.of(NativeReadBuilder.strict(warehouse.alter("t", "scan.primary-branch=new"))));
  }

  @Test
  void aChainMergesDeltasOntoItsSnapshot() throws Exception {
    assumeFalse(Release.hostIsBefore(Release.V1_4));
    FileStoreTable table =
        warehouse.create(
            "t",
            "partition=p",
            "primary-key=p,k",
            "bucket=1",
            "bucket-key=k",
            "sequence.field=v",
            "chain-table.enabled=true",
            "partition.timestamp-pattern=$p",
            "partition.timestamp-formatter=yyyyMMdd");
    table.createBranch("full");
    table.createBranch("delta");
    for (String name : new String[] {"t$branch_full", "t$branch_delta", "t"}) {
      warehouse.alter(
          name, "scan.fallback-snapshot-branch=full", "scan.fallback-delta-branch=delta");
    }
    warehouse.commit(
        warehouse.table("t$branch_full"),
        Warehouse.row("20250101", 1, "a"),
        Warehouse.row("20250101", 2, "a"));
    warehouse.commit(warehouse.table("t$branch_delta"), Warehouse.row("20250102", 2, "b"));
    Table chain = warehouse.table("t");
    assertEquals(4, Rows.of(NativeReadBuilder.strict(chain)).size());
    Rows.assertSameAsPaimon(chain, query -> query);
  }
}
