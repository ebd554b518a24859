package dev.paimonscan.cluster;

import static dev.paimonscan.cluster.Cluster.NATIVE;
import static dev.paimonscan.cluster.Cluster.NATIVE_OFF;
import static dev.paimonscan.cluster.Cluster.NO_PUSHDOWN;
import static dev.paimonscan.cluster.Cluster.expect;
import static dev.paimonscan.cluster.Cluster.fails;
import static dev.paimonscan.cluster.Cluster.natively;
import static dev.paimonscan.cluster.Cluster.plan;
import static dev.paimonscan.cluster.Cluster.run;
import static dev.paimonscan.cluster.Writer.row;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.cluster.Cluster.Result;
import io.trino.Session;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.stats.ColStats;
import org.apache.paimon.stats.Statistics;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** What goes into a scan saves work, and changes no row. */
class PushdownTest {
  private static final int KEYS = 600_000;
  private static Writer db;

  /** One bucket of over 16 MiB, so that it is cut. */
  @BeforeAll
  static void write() throws Exception {
    db = new Writer("db");
    db.create(
        "large",
        "k INT; v INT; noise BYTES",
        "primary-key=k",
        "bucket=1",
        "write-only=true",
        "file.compression=none");
    db.commit(
        "large",
        IntStream.range(0, KEYS)
            .mapToObj(
                key ->
                    row(key, key, new UUID(key, key).toString().getBytes(StandardCharsets.UTF_8))));
    db.commit("large", IntStream.range(0, KEYS / 1000).mapToObj(key -> row(key * 1000, -1, null)));
    RowType inner =
        DataTypes.ROW(
            DataTypes.FIELD(0, "c", DataTypes.STRING()), DataTypes.FIELD(1, "d", DataTypes.INT()));
    RowType outer =
        DataTypes.ROW(DataTypes.FIELD(2, "a", DataTypes.INT()), DataTypes.FIELD(3, "b", inner));
    db.catalog.createTable(
        db.name("parted"),
        Writer.schema("p INT; k INT").column("r", outer).partitionKeys("p").build(),
        false);
    db.commit(
        "parted",
        row(1, 1, row(1, row("x", 1))),
        row(1, 2, row(2, null)),
        row(2, 3, null),
        row(3, 4, row(4, row(null, 4))));
    db.create("few", "k INT; picked BOOLEAN");
    db.commit("few", row(2, true), row(500_001, true), row(3, false));
  }

  @Test
  void cutsALargeBucket() {
    Result result = natively("SELECT count(*), count(noise), sum(k) FROM large");
    assertEquals(
        List.of(KEYS + " " + (KEYS - KEYS / 1000) + " " + (long) KEYS * (KEYS - 1) / 2),
        result.rows());
    assertTrue(result.metric("nativeSplits") > 1, result.metrics().toString());
  }

  @Test
  void filtersLimitsAndTopNsReachTheLibrary() {
    Result filtered = natively("SELECT k FROM large WHERE v BETWEEN 999 AND 1001");
    assertEquals(List.of("1001", "999"), filtered.sorted());
    assertEquals(2, filtered.metric("rows"));
    assertTrue(plan("SELECT k FROM large WHERE v > 5 LIMIT 3").contains("filter=[v] limit=3"));
    assertEquals(3, run(NATIVE, "SELECT k FROM large WHERE v > 5 LIMIT 3").rows().size());
    Result best = natively("SELECT k FROM large ORDER BY v, k LIMIT 2");
    assertEquals(List.of("0", "1000"), best.rows());
    assertTrue(best.metric("rows") < KEYS / 10, best.metrics().toString());
  }

  /**
   * ORC keeps milliseconds in a TIMESTAMP(0), by which the library would rank rows that tie for
   * Trino.
   */
  @Test
  void aLaterKeyDecidesBetweenTimestampsThatLookEqual() throws Exception {
    int rows = 50_000;
    db.create("timed", "k INT; at TIMESTAMP(0)", "file.format=orc");
    db.commit(
        "timed",
        IntStream.range(0, rows)
            .mapToObj(
                key ->
                    row(
                        key,
                        key == 30_000
                            ? null
                            : Timestamp.fromEpochMillis(key % 100 * 1000L + key / 100))));
    for (String order : List.of("at, k DESC", "at DESC, k", "at NULLS FIRST, k DESC")) {
      String sql = "SELECT k FROM timed ORDER BY " + order + " LIMIT 3";
      Result best = natively(sql);
      assertEquals(run(NO_PUSHDOWN, sql).rows(), best.rows());
      assertTrue(best.metric("rows") < rows / 2, best.metrics().toString());
    }
  }

  @Test
  void readsOnlyNestedFields() {
    String sql = "SELECT k, r.b.c, r.a FROM parted";
    expect("paimon", sql, "1 x 1", "2 null 2", "3 null null", "4 null 4");
    assertTrue(plan(sql).contains(":= r.b.c"));
    expect("paimon", "SELECT r.b, r.b.d FROM parted WHERE r.b.d > 1", "[null, 4] 4");
    expect("paimon", "SELECT k FROM parted WHERE r.b.c IS NULL", "2", "3", "4");
  }

  @Test
  void countsByMetadataOnlyWhereThatIsExact() {
    for (Map.Entry<String, String> count :
        Map.of("parted", "4", "parted WHERE p < 3", "3", "parted WHERE p = 9", "0").entrySet()) {
      Result result = run(NATIVE, "SELECT count(*) FROM " + count.getKey());
      assertEquals(List.of(count.getValue()), result.rows());
      assertEquals(Map.of(), result.metrics());
    }
    expect("paimon", "SELECT count(*) FROM parted WHERE k = 1", "1");
    expect("paimon", "SELECT count(*) FROM parted WHERE p % 2 = 1", "3");
    expect("paimon", "SELECT count(r) FROM parted", "3");
    assertEquals(List.of(Integer.toString(KEYS)), natively("SELECT count(*) FROM large").rows());
    assertEquals(
        2.0,
        run(NATIVE, "SHOW STATS FOR (SELECT * FROM parted WHERE p = 1)")
            .result()
            .getMaterializedRows()
            .getLast()
            .getField(4));
  }

  @Test
  void givesTheOptimizerWhatAnalyzeRecorded() throws Exception {
    db.create("analyzed", "k INT");
    db.commit("analyzed", row(1), row(1), row(2), row((Object) null));
    ColStats<Integer> counts = ColStats.newColStats(0, 2L, 1, 2, 1L, 4L, 4L);
    try (BatchTableCommit commit = db.table("analyzed").newBatchWriteBuilder().newCommit()) {
      commit.updateStatistics(new Statistics(1, 0, 4L, 16L, Map.of("k", counts)));
    }
    assertEquals(
        List.of("k null 2.0 0.25 null null null", "null null null null 4.0 null null"),
        run(NATIVE, "SHOW STATS FOR analyzed").rows());
  }

  @Test
  void aJoinsKeysPruneSplitsAndRows() {
    Session waiting =
        Session.builder(NATIVE)
            .setCatalogSessionProperty("paimon", "dynamic_filtering_wait_timeout", "1m")
            .build();
    Result partitions =
        run(
            waiting,
            "SELECT parted.k FROM parted JOIN (SELECT k FROM few WHERE picked) f ON p = f.k");
    assertEquals(List.of("3"), partitions.rows());
    assertEquals(2, partitions.metric("nativeSplits"));
    // With no wait, the keys come when the splits are already planned.
    Session hasty =
        Session.builder(NATIVE)
            .setCatalogSessionProperty("paimon", "dynamic_filtering_wait_timeout", "0s")
            .build();
    Result rows = run(hasty, "SELECT large.k FROM large JOIN few ON v = few.k WHERE picked");
    assertEquals(List.of("2", "500001"), rows.sorted());
    assertTrue(rows.metric("rows") < KEYS / 2, rows.metrics().toString());
  }

  @Test
  void reportsMemoryAndMetrics() {
    Session tight =
        Session.builder(NATIVE).setSystemProperty("query_max_memory_per_node", "200kB").build();
    String sql = "SELECT k FROM large WHERE length(noise) = 1";
    fails(tight, sql, "exceeded per-node memory limit");
    String shown = run(NATIVE, "EXPLAIN ANALYZE VERBOSE " + sql).rows().getFirst();
    for (String metric : List.of("nativeSplits", "bytesRead", "mergeTime")) {
      assertTrue(shown.contains(metric), shown);
    }
  }

  /**
   * Each column's values lie where Paimon and Trino could disagree. Every file has few rows, so
   * that its bounds matter.
   */
  @TestFactory
  Stream<DynamicTest> randomQueriesGiveWhatTrinoAloneGives() throws Exception {
    Random dice = new Random(Long.getLong("seed", 1));
    List<Edges> columns = Edges.ALL;
    String definition =
        "k INT; "
            + columns.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(Collectors.joining("; "));
    db.create("edges_orc", definition, "file.format=orc", "source.split.target-size=1 b");
    db.create("edges_keyed", definition, "primary-key=k", "bucket=2", "write-only=true");
    for (int commit = 0; commit < 8; commit++) {
      for (String table : List.of("edges_orc", "edges_keyed")) {
        db.commit(
            table,
            Stream.generate(
                    () ->
                        row(
                            Stream.concat(
                                    Stream.of(dice.nextInt(20)),
                                    columns.stream().map(column -> column.value(dice)))
                                .toArray()))
                .limit(4));
      }
    }
    return IntStream.range(0, Integer.getInteger("queries", 60))
        .mapToObj(
            number -> {
              Edges column = columns.get(number % columns.size());
              String table = dice.nextBoolean() ? "edges_orc" : "edges_keyed";
              String sql =
                  switch (dice.nextInt(6)) {
                    case 0 ->
                        "SELECT %1$s = %2$s, %1$s < %2$s FROM (SELECT %1$s FROM %3$s ORDER BY %1$s %4$s NULLS %5$s LIMIT 3)"
                            .formatted(
                                column.name(),
                                column.literal(dice),
                                table,
                                dice.nextBoolean() ? "ASC" : "DESC",
                                dice.nextBoolean() ? "FIRST" : "LAST");
                    case 1 ->
                        "SELECT a.k, b.k FROM %2$s a JOIN edges_keyed b ON a.%1$s = b.%1$s WHERE b.k < 6"
                            .formatted(column.name(), table);
                    default -> "SELECT k FROM " + table + " WHERE " + column.test(dice);
                  };
              return DynamicTest.dynamicTest(
                  sql,
                  () -> {
                    List<String> expected = run(NO_PUSHDOWN, sql).sorted();
                    Result result = run(withoutRowFiltering(NATIVE), sql);
                    assertEquals(expected, result.sorted(), sql);
                    assertEquals(0, result.metric("fallbackSplits"), sql);
                    assertEquals(
                        expected,
                        run(withoutRowFiltering(NATIVE_OFF), sql).sorted(),
                        "with Paimon's reader, " + sql);
                  });
            });
  }

  /** Trino tests a join's keys with its IN, and so loses rows whose REAL is the other zero. */
  private static Session withoutRowFiltering(Session session) {
    return Session.builder(session)
        .setSystemProperty("enable_dynamic_row_filtering", "false")
        .build();
  }
}
