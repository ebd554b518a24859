package dev.paimonscan.spark;

import static dev.paimonscan.spark.Plans.metric;
import static dev.paimonscan.spark.Plans.scans;
import static dev.paimonscan.spark.Sessions.assertFails;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each query must give the same rows with native scans on and off. */
class NativeScanTest {
  private static final String VALUES =
      """
      id % 2 = 0 AS bool, CAST(id % 100 AS TINYINT) AS tiny, CAST(id AS SMALLINT) AS small,
      CAST(id AS INT) AS num, CAST(id / 3 AS FLOAT) AS real, IF(id = 1, -0.0D, id / 7D) AS dbl,
      CAST(-id / 9 AS DECIMAL(9, 3)) AS d9, CAST(id * 1e9 / 7 AS DECIMAL(18, 4)) AS d18,
      CAST(id * -1e20 / 7 AS DECIMAL(38, 10)) AS d38, repeat(concat('é', id), CAST(id % 9 AS INT)) AS text,
      CAST(concat('b', id) AS BINARY) AS bytes, date_add(DATE '1969-12-01', CAST(id AS INT)) AS day,
      timestamp_micros(id * 86400123457 - 5000000000000) AS instant,
      CAST(timestamp_micros(id * 1234567) AS TIMESTAMP_NTZ) AS local,
      array(id, NULL, id + 1) AS list, map(concat('k', id), array(id / 2)) AS dict,
      IF(id % 5 = 0, NULL, named_struct('a', id, 'b', named_struct('c', concat('c', id)))) AS nest""";
  private static final boolean HAS_VARIANT = !SparkLine.LINE.startsWith("3.");

  private static SparkSession spark;

  @BeforeAll
  static void write(@TempDir Path folder) {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    String json = HAS_VARIANT ? ", parse_json(concat('{\"v\":', id, '}')) AS json" : "";
    spark.sql("CREATE TABLE types AS SELECT id, " + VALUES + json + " FROM range(0, 5000, 1, 1)");
    spark.sql("INSERT INTO types (id) VALUES (-1)");
    spark.sql("INSERT INTO types SELECT id, " + VALUES + json + " FROM range(5000, 5020, 1, 2)");
    for (String table : List.of("keyed", "twin")) {
      spark.sql(
          "CREATE TABLE "
              + table
              + " (k BIGINT, v BIGINT, s STRING) TBLPROPERTIES ('primary-key'='k', 'bucket'='3',"
              + " 'write-only'='true', 'scan.preserve-data-grouping'='true')");
      for (int step = 1; step <= 3; step++) {
        spark.sql(
            "INSERT INTO %s SELECT id, IF(id %% 7 = 0, NULL, id * %d), concat('s', id) FROM range(0, 900, %d)"
                .formatted(table, step, step));
      }
    }
    spark.sql("DELETE FROM keyed WHERE k % 11 = 0");
    spark.sql("CREATE TABLE facts PARTITIONED BY (pt) AS SELECT id, id % 4 AS pt FROM range(400)");
    spark.sql("CREATE TABLE dims AS SELECT id AS pt, concat('d', id) AS name FROM range(4)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT to_json(struct(*)) FROM types",
        "SELECT nest.b.c, dict['k7'], list[2] FROM types",
        "SELECT max(text), min(d38), sum(d18), collect_set(nest.b)[0] IS NULL FROM types",
        "SELECT id FROM types WHERE dbl = 0.0",
        "SELECT id FROM types WHERE NOT (num <=> 3) AND (id < 9 OR text LIKE '%é49_')",
        "SELECT id FROM types WHERE day BETWEEN '1969-12-30' AND '1970-01-02' OR d9 IN (-1, -2)",
        "SELECT to_json(struct(*)), input_file_name(), input_file_block_start() FROM types",
        "SELECT k, input_file_name() FROM keyed",
        "SELECT count(*) FROM keyed",
        "SELECT * FROM keyed WHERE v > 1200 AND k NOT IN (600, 606)",
        "SELECT count(*) FROM (SELECT * FROM keyed LIMIT 17)",
        "SELECT * FROM keyed ORDER BY k DESC LIMIT 5",
        "SELECT * FROM keyed ORDER BY v DESC NULLS FIRST, k LIMIT 150 OFFSET 3",
        "SELECT id, text FROM types ORDER BY text NULLS LAST, dbl DESC LIMIT 600",
        "SELECT a.k, b.s FROM keyed a JOIN twin b ON a.v = b.k",
        "SELECT * FROM keyed VERSION AS OF 2",
        "SELECT * FROM `keyed$audit_log`",
        "SELECT * FROM facts WHERE pt = 2"
      })
  void runsNatively(String query) {
    assertNative(query);
  }

  @Test
  void soDoesAPathOfAVariant() {
    assumeTrue(HAS_VARIANT);
    assertNative("SELECT id, variant_get(json, '$.v', 'int') FROM types");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "SELECT * FROM `keyed$snapshots` # Paimon's own splits",
        "SELECT file_path FROM `keyed$files` # Paimon's own splits"
      })
  void staysWithPaimonAndSaysWhy(String query, String reason) {
    String plan = spark.sql("EXPLAIN FORMATTED " + query).first().getString(0);
    assertTrue(plan.contains("Native: false") && plan.contains(reason), plan);
    Dataset<Row> ours = spark.sql(query);
    assertEquals(rowsWithoutNative(query), rows(ours));
    assertFalse(scans(ours).get(0).supportsColumnar());
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void keysThatSparkPushesIntoAShreddedMapAreReadNatively(String format) {
    String table = "tagged_" + format;
    spark.sql(
        ("CREATE TABLE %s TBLPROPERTIES ('file.format'='%s',"
                + " 'fields.tags.map.storage-layout'='shared-shredding',"
                + " 'fields.tags.map.shared-shredding.max-columns'='2')"
                + " AS SELECT id, IF(id %% 9 = 0, NULL,"
                + " map('all', id, concat('k', id %% 5), -id, 'none', NULL)) AS tags FROM range(300)")
            .formatted(table, format));
    Dataset<Row> query =
        assertNative("SELECT id, tags['k3'], tags['all'], tags['none'], tags['x'] FROM " + table);
    assertTrue(scans(query).get(0).schema().apply("tags").dataType() instanceof StructType);
    assertEquals(0, metric(scans(query).get(0), "native.fallbacks"));
    assertNative("SELECT tags['k1'] FROM " + table + " WHERE tags IS NOT NULL AND id > 7");
  }

  @Test
  void explainTellsBeforeTheQueryRunsAndAStockCatalogIsLeftAlone() {
    String query = "EXPLAIN SELECT v, count(*) FROM %s GROUP BY v";
    assertTrue(spark.sql(query.formatted("keyed")).first().getString(0).contains("Native: true"));
    assertFalse(
        spark.sql(query.formatted("stock.db.keyed")).first().getString(0).contains("Native"));
    with(
        Map.of(NativeScan.SWITCH, "perhaps"),
        () -> assertFails("not true or false", () -> rows(spark.sql("SELECT * FROM dims"))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void dynamicPruningAndExchangeReuseRemain(String adaptive) {
    with(
        Map.of("spark.sql.adaptive.enabled", adaptive),
        () -> {
          Dataset<Row> pruned =
              assertNative("SELECT id FROM facts JOIN dims USING (pt) WHERE name = 'd1'");
          assertEquals(100, metric(scans(pruned).get(0), "numOutputRows"));
          String sums = "(SELECT v, count(*) AS n FROM keyed GROUP BY v)";
          Dataset<Row> twice = assertNative(sums + " UNION ALL " + sums);
          assertTrue(twice.queryExecution().executedPlan().toString().contains("ReusedExchange"));
        });
  }

  @Test
  void aBucketedJoinNeedsNoShuffleAndNoSort() {
    with(
        Map.of(
            "spark.sql.sources.v2.bucketing.enabled", "true",
            "spark.sql.autoBroadcastJoinThreshold", "-1"),
        () -> {
          String plan =
              assertNative("SELECT k, a.v, b.v FROM keyed a JOIN twin b USING (k)")
                  .queryExecution()
                  .executedPlan()
                  .toString();
          assertTrue(plan.contains("SortMergeJoin"), plan);
          assertFalse(plan.contains("Exchange") || plan.contains("Sort ["), plan);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "'', false",
    "'', true",
    "deletion-vectors.enabled=true, false",
    "primary-key=k, false"
  })
  void rowLevelChangesAreTheSame(String option, String v2) {
    String properties =
        option.isEmpty() ? "" : "TBLPROPERTIES ('" + option.replace("=", "'='") + "')";
    List<List<String>> results = new ArrayList<>();
    for (String enabled : List.of("true", "false")) {
      with(
          Map.of(NativeScan.SWITCH, enabled, "spark.paimon.write.use-v2-write", v2),
          () -> {
            spark.sql("CREATE OR REPLACE TABLE changed " + properties + " AS SELECT * FROM keyed");
            spark.sql("UPDATE changed SET v = -v WHERE k % 3 = 0");
            spark.sql("DELETE FROM changed WHERE v > 1000");
            spark.sql(
                "MERGE INTO changed c USING twin t ON c.k = t.k WHEN MATCHED AND c.v < -900 THEN DELETE"
                    + " WHEN MATCHED THEN UPDATE SET s = upper(t.s) WHEN NOT MATCHED THEN INSERT *");
            results.add(rows(spark.sql("SELECT * FROM changed")));
          });
    }
    assertEquals(results.get(1), results.get(0));
    assertNative("SELECT * FROM changed");
  }

  @Test
  void aSplitThatProvesUnreadableOnTheExecutorFallsBackAndIsCounted() {
    // Only the first splits are checked when the query is planned.
    spark.sql(
        "CREATE TABLE mixed PARTITIONED BY (pt) AS SELECT id, id AS pt FROM range(0, 40, 1, 1)");
    spark.sql("ALTER TABLE mixed SET TBLPROPERTIES ('scan.plan-sort-partition'='true')");
    spark.sql("ALTER TABLE mixed SET TBLPROPERTIES ('file.format'='" + InHouseFormat.NAME + "')");
    spark.sql("INSERT INTO mixed VALUES (NULL, 99)");
    Dataset<Row> query = spark.sql("SELECT * FROM mixed");
    assertEquals(rowsWithoutNative("SELECT * FROM mixed"), rows(query));
    assertEquals(40, metric(scans(query).get(0), "native.splits"));
    assertEquals(1, metric(scans(query).get(0), "native.fallbacks"));
  }

  @Test
  void memoryIsTheTasksAndMetricsReachTheUi() throws Exception {
    Dataset<Row> query = spark.sql("SELECT * FROM keyed");
    List<Long> charged =
        query
            .toJavaRDD()
            .map(row -> TaskContext.get().taskMemoryManager().getMemoryConsumptionForThisTask())
            .collect();
    assertTrue(charged.stream().allMatch(bytes -> bytes >= 256 << 10));

    long bytes = metric(scans(assertNative("SELECT k FROM twin")).get(0), "native.bytesRead");
    spark.sparkContext().listenerBus().waitUntilEmpty();
    var ui = spark.sharedState().statusStore();
    var execution = ui.executionsList().last();
    var shown = execution.metrics().find(metric -> metric.name().equals("native bytes read")).get();
    assertEquals(
        "" + bytes, ui.executionMetrics(execution.executionId()).apply(shown.accumulatorId()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void theKeysOfABroadcastJoinFilterAnyColumn(String adaptive) {
    with(
        Map.of("spark.sql.adaptive.enabled", adaptive),
        () -> {
          String join = "SELECT /*+ BROADCAST(d) */ k, s FROM keyed %s JOIN dims d ON v = d.pt";
          String picked = " AND d.name = 'd1'";
          Dataset<Row> inner = assertNative(join.formatted("") + picked);
          assertEquals(1, rowsFrom("keyed", inner), inner.queryExecution()::toString);
          assertEquals(818, rowsFrom("keyed", assertNative(join.formatted("LEFT") + picked)));
        });
  }

  @Test
  void aTopNReturnsFewRowsFromTheScan() {
    assertEquals(9, rowsFrom("keyed", assertNative("SELECT * FROM keyed ORDER BY k LIMIT 3")));
  }

  private static long rowsFrom(String table, Dataset<Row> query) {
    return scans(query).stream()
        .filter(scan -> scan.table().name().endsWith(table))
        .mapToLong(scan -> metric(scan, "numOutputRows"))
        .sum();
  }

  @Test
  void paimonsOwnSplitMetricsAreTheSame() {
    Dataset<Row> stock = spark.sql("SELECT * FROM stock.db.keyed");
    rows(stock);
    BatchScanExec ours = scans(assertNative("SELECT * FROM keyed")).get(0);
    for (String name : List.of("numSplits", "partitionSize", "resultedTableFiles")) {
      assertTrue(metric(ours, name) > 0, name);
      assertEquals(metric(scans(stock).get(0), name), metric(ours, name), name);
    }
    // The metric counts whole milliseconds, which 5,000 batches take on any machine.
    with(
        Map.of("spark.paimon-scan.batch-rows", "1"),
        () -> {
          BatchScanExec slow = scans(assertNative("SELECT text, list FROM types")).get(0);
          assertTrue(metric(slow, "readBatchTime") > 0);
        });
  }

  @Test
  void theSwitchIsAlsoAnOptionOfATableOrOfARead() {
    String option = "paimon-scan.native.enabled";
    spark.sql("CREATE TABLE off TBLPROPERTIES ('" + option + "'=' False') AS SELECT 1 AS a");
    List<Dataset<Row>> queries =
        new ArrayList<>(
            List.of(spark.table("off"), spark.read().option(option, "false").table("dims")));
    with(Map.of("spark.paimon." + option, "false"), () -> queries.add(spark.table("dims")));
    for (Dataset<Row> query : queries) {
      assertFalse(rows(query).isEmpty());
      assertTrue(scans(query).get(0).scan().description().contains(option));
      assertEquals(0, Plans.nativeSplits(query));
    }
  }

  @Test
  void aMisspeltOptionIsRefusedWithItsNearMatch() {
    String meant = "did you mean 'paimon-scan.memory'";
    String option = " TBLPROPERTIES ('paimon-scan.memroy'='1g')";
    assertFails(meant, () -> spark.sql("CREATE TABLE misspelt (a INT)" + option));
    assertFails(meant, () -> spark.sql("REPLACE TABLE dims (a INT)" + option));
    assertFails(meant, () -> spark.sql("ALTER TABLE dims SET" + option));
    assertFails(meant, () -> rows(spark.read().option("paimon-scan.memroy", "1g").table("dims")));
    for (String key : List.of("spark.paimon-scan.memroy", "spark.paimon.paimon-scan.memroy")) {
      with(Map.of(key, "1g"), () -> assertFails(meant, () -> rows(spark.table("dims"))));
    }

    spark.sql("CREATE TABLE stock.db.misspelt" + option + " AS SELECT 1 AS a");
    assertFails(meant, () -> rows(spark.table("misspelt")));
    spark.sql("ALTER TABLE misspelt UNSET TBLPROPERTIES ('paimon-scan.memroy')");
    assertNative("SELECT * FROM misspelt");
  }

  @Test
  void aSessionSetsOurOtherOptionsAsItSetsTheSwitch() {
    with(
        Map.of("spark.paimon-scan.memory", "lots"),
        () -> assertFails("cannot be 'lots'", () -> rows(spark.table("dims"))));
    with(
        Map.of("spark.paimon-scan.batch-rows", "7"),
        () -> {
          assertNative("SELECT * FROM keyed VERSION AS OF 2");
          List<Integer> sizes =
              scans(spark.table("keyed"))
                  .get(0)
                  .executeColumnar()
                  .toJavaRDD()
                  .map(batch -> batch.numRows())
                  .collect();
          assertEquals(7, Collections.max(sizes));
        });
  }

  private static Dataset<Row> assertNative(String query) {
    List<String> expected = rowsWithoutNative(query);
    Dataset<Row> ours = spark.sql(query);
    assertEquals(expected, rows(ours));
    assertFalse(expected.isEmpty() || scans(ours).isEmpty());
    for (BatchScanExec scan : scans(ours)) {
      assertTrue(scan.supportsColumnar(), scan.scan()::description);
      assertTrue(metric(scan, "native.bytesRead") > 0 && metric(scan, "native.fallbacks") == 0);
    }
    return ours;
  }

  private static List<String> rowsWithoutNative(String query) {
    List<String> rows = new ArrayList<>();
    with(
        Map.of(NativeScan.SWITCH, "false"),
        () -> {
          Dataset<Row> stock = spark.sql(query);
          rows.addAll(rows(stock));
          assertTrue(scans(stock).stream().noneMatch(BatchScanExec::supportsColumnar));
        });
    return rows;
  }

  private static void with(Map<String, String> settings, Runnable work) {
    Sessions.with(spark, settings, work);
  }
}
