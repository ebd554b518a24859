package dev.paimonscan.spark;

import static dev.paimonscan.spark.Plans.metric;
import static dev.paimonscan.spark.Plans.scans;
import static dev.paimonscan.spark.Sessions.assertFails;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.util.QueryExecutionListener;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries with Paimon's metadata columns give what they give in Paimon's own catalog. */
class MetadataColumnsTest {
  private static final String ALL =
      "__paimon_bucket, __paimon_row_index, __paimon_partition, __paimon_file_path";
  private static final String EVOLVING =
      "'row-tracking.enabled'='true', 'data-evolution.enabled'='true'";

  private static SparkSession spark;

  @BeforeAll
  static void write(@TempDir Path folder) {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    create("plain", "'deletion-vectors.enabled'='true'");
    create("keyed", "'primary-key'='k', 'bucket'='2', 'deletion-vectors.enabled'='true'");
    create("merged", "'primary-key'='k', 'bucket'='1', 'write-only'='true'");
    create("tracked", "'row-tracking.enabled'='true'");
    create("evolved", EVOLVING);
    for (String table : List.of("plain", "keyed", "merged", "tracked")) {
      spark.sql("DELETE FROM " + table + " WHERE k % 7 = 0");
    }
    spark.sql(
        "MERGE INTO evolved USING (SELECT id FROM range(5)) s ON k = id WHEN MATCHED THEN UPDATE SET v = 'changed'");
  }

  private static void create(String table, String options) {
    String partitions = options.contains("primary-key") ? "" : "PARTITIONED BY (pt, day)";
    spark.sql(
        "CREATE TABLE %s (k BIGINT, v STRING, pt STRING, day DATE) %s TBLPROPERTIES (%s)"
            .formatted(table, partitions, options));
    for (String range : List.of("0, 9000", "9000, 9010")) {
      spark.sql(
          ("INSERT INTO %s SELECT id, concat('v', id), IF(id %% 2 = 0, 'a %%:é', NULL),"
                  + " DATE '2020-01-02' FROM range(%s, 1, 1)")
              .formatted(table, range));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, ALL FROM $plain",
        "SELECT ALL, v FROM $plain WHERE k > 8500 AND __paimon_row_index % 2 = 0",
        "SELECT __paimon_file_path, count(*), max(__paimon_row_index) FROM $plain GROUP BY 1",
        "SELECT __paimon_partition.pt, __paimon_bucket, count(*) FROM $plain GROUP BY 1, 2",
        "SELECT k, __paimon_row_index FROM $plain ORDER BY k DESC LIMIT 20",
        "SELECT k, ALL FROM $keyed",
        "SELECT k, ALL, input_file_name() FROM $tracked",
        "SELECT k, _ROW_ID, _SEQUENCE_NUMBER, __paimon_row_index FROM $tracked",
        "SELECT k, _ROW_ID FROM $tracked WHERE _ROW_ID IN (3, 4600, 9005)",
        "SELECT k, _ROW_ID FROM $tracked ORDER BY _ROW_ID DESC LIMIT 3",
        "SELECT t.k FROM $evolved t JOIN $plain p ON t._ROW_ID = p.k WHERE p.v = 'v3'",
        "SELECT v, _ROW_ID, _SEQUENCE_NUMBER FROM $evolved",
        "SELECT k, v FROM $evolved WHERE _ROW_ID BETWEEN 2 AND 4 OR _ROW_ID = 9003",
        "SELECT k, v FROM $tracked WHERE _SEQUENCE_NUMBER + 1 = 3",
        "SELECT __paimon_file_path, __paimon_row_index FROM $evolved"
      })
  void areReadNatively(String query) {
    Dataset<Row> ours = assertSame(query.replace("ALL", ALL));
    BatchScanExec scan = scans(ours).get(0);
    assertTrue(scan.supportsColumnar(), scan.scan()::description);
    assertTrue(metric(scan, "native.bytesRead") > 0);
    assertEquals(0, metric(scan, "native.fallbacks"));
  }

  @Test
  void aSplitThatFallsBackHasThemToo() {
    spark.sql(
        "CREATE TABLE mixed PARTITIONED BY (pt) TBLPROPERTIES ('scan.plan-sort-partition'='true')"
            + " AS SELECT id, id % 17 AS pt FROM range(0, 40, 1, 1)");
    spark.sql("ALTER TABLE mixed SET TBLPROPERTIES ('file.format'='" + InHouseFormat.NAME + "')");
    spark.sql("INSERT INTO mixed SELECT id, 99 FROM range(0, 3, 1, 1)");
    Dataset<Row> ours = assertSame("SELECT id, " + ALL + " FROM $mixed");
    assertEquals(1, metric(scans(ours).get(0), "native.fallbacks"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"merged", "evolved"})
  void rowsWithNoFileFailAsInPaimon(String table) {
    for (String catalog : List.of("stock", "ours")) {
      String query = "SELECT k, v, __paimon_row_index FROM " + catalog + ".db." + table;
      assertFails("FileRecordIterator", () -> rows(spark.sql(query)));
    }
  }

  /** Paimon's reader fails here with a ClassCastException. */
  @Test
  void mergedRowsHaveABucket() {
    assertEquals(List.of("0"), rows(spark.sql("SELECT DISTINCT __paimon_bucket FROM merged")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      value = {
        "copied # 'bucket'='-1' # false",
        "vectored # 'deletion-vectors.enabled'='true' # true",
        "split # " + EVOLVING + " # false"
      })
  void theScansThatFindRowsToChangeStayWithPaimon(String table, String options, String v2)
      throws Exception {
    spark.sql(
        "CREATE TABLE %s TBLPROPERTIES (%s) AS SELECT id AS k, 0 AS v FROM range(0, 9, 1, 1)"
            .formatted(table, options));
    List<String> plans = new CopyOnWriteArrayList<>();
    QueryExecutionListener listener =
        new QueryExecutionListener() {
          @Override
          public void onSuccess(String action, QueryExecution query, long nanos) {
            plans.addAll(query.executedPlan().toString().lines().toList());
          }

          @Override
          public void onFailure(String action, QueryExecution query, Exception failure) {}
        };
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.listenerManager().register(listener);
    Sessions.with(
        spark,
        Map.of("spark.paimon.write.use-v2-write", v2),
        () -> {
          spark.sql("UPDATE " + table + " SET v = 1 WHERE k = 1");
          spark.sql(
              "MERGE INTO %s USING (SELECT id FROM range(2, 4)) s ON k = id WHEN MATCHED THEN UPDATE SET v = 2"
                  .formatted(table));
        });
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.listenerManager().unregister(listener);
    assertEquals(List.of("5"), rows(spark.sql("SELECT sum(v) FROM " + table)));
    plans.removeIf(line -> !line.matches(".*BatchScan.*(__paimon_|_ROW_ID).*"));
    assertTrue(plans.stream().anyMatch(line -> line.contains("UPDATE, DELETE")), plans::toString);
    assertFalse(plans.stream().anyMatch(line -> line.contains("Native: true")), plans::toString);
  }

  private static Dataset<Row> assertSame(String query) {
    List<String> expected = rows(spark.sql(query.replace("$", "stock.db.")));
    assertFalse(expected.isEmpty());
    Dataset<Row> ours = spark.sql(query.replace("$", "ours.db."));
    assertEquals(expected, rows(ours));
    return ours;
  }
}
