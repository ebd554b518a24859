package dev.paimonscan.spark;

import static dev.paimonscan.spark.Plans.metric;
import static dev.paimonscan.spark.Plans.scans;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A bucket above the target size is read by several tasks, unless the plan needs it whole. */
class PiecesTest {
  private static SparkSession spark;

  @BeforeAll
  static void write(@TempDir Path folder) {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    spark.conf().set("spark.sql.sources.v2.bucketing.enabled", true);
    String small =
        "'source.split.target-size'='16kb', 'source.split.open-file-cost'='1b', 'scan.preserve-data-grouping'='true'";
    for (String table : List.of("keyed", "twin", "vectors")) {
      spark.sql(
          "CREATE TABLE %s (k BIGINT, v BIGINT) TBLPROPERTIES ('primary-key'='k', 'bucket'='1', 'deletion-vectors.enabled'='%s', %s)"
              .formatted(table, table.equals("vectors"), small));
      for (int step = 1; step <= 3; step += 2) {
        spark.sql(
            "INSERT INTO %s SELECT id, hash(id, %d) FROM range(0, 20000, %2$d)"
                .formatted(table, step));
      }
    }
    spark.sql("DELETE FROM keyed WHERE k % 11 = 0");
    spark.sql(
        "CREATE TABLE facts PARTITIONED BY (pt) TBLPROPERTIES (%s) AS SELECT hash(id) AS id, id %% 2 AS pt FROM range(0, 40000, 1, 1)"
            .formatted(small));
    spark.sql("CREATE TABLE dims AS SELECT id AS pt, concat('d', id) AS name FROM range(2)");
  }

  private static Dataset<Row> sameAsStock(String query) {
    Dataset<Row> ours = spark.sql(query.formatted("ours.db"));
    assertEquals(rows(spark.sql(query.formatted("stock.db"))), rows(ours));
    return ours;
  }

  private static boolean isCut(BatchScanExec scan) {
    return scan.scan().description().contains("Pieces: true");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM %s.keyed",
        "SELECT * FROM %s.vectors",
        "SELECT count(*), sum(v) FROM %s.keyed WHERE v > 0",
        "SELECT v DIV 100000000, max(k) FROM %s.keyed GROUP BY 1",
        "SELECT sum(id) FROM %1$s.facts JOIN %1$s.dims USING (pt) WHERE name = 'd1'"
      })
  void piecesGiveTheSameRows(String query) {
    for (String adaptive : List.of("true", "false")) {
      Sessions.with(
          spark,
          Map.of("spark.sql.adaptive.enabled", adaptive),
          () -> {
            BatchScanExec scan =
                scans(sameAsStock(query)).stream().filter(PiecesTest::isCut).findAny().get();
            assertTrue(scan.inputRDD().getNumPartitions() > 2);
            assertEquals(scan.inputRDD().getNumPartitions(), metric(scan, "native.splits"));
          });
    }
  }

  @Test
  void rowsKeepTheirOrder() {
    assertEquals(
        spark.sql("SELECT * FROM stock.db.keyed").collectAsList(),
        spark.sql("SELECT * FROM keyed").collectAsList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT /*+ MERGE(a) */ a.k, b.v FROM %1$s.keyed a JOIN %1$s.twin b ON a.k = b.k",
        "SELECT k, sum(v) FROM %s.keyed GROUP BY k",
        "SELECT k, row_number() OVER (ORDER BY k) FROM %s.keyed",
        "SELECT * FROM %s.keyed WHERE k IN (5, 6)",
        "SELECT * FROM %s.keyed LIMIT 3"
      })
  void aBucketStaysWholeWhereThatIsBetter(String query) {
    Dataset<Row> ours = sameAsStock(query);
    assertTrue(scans(ours).stream().noneMatch(PiecesTest::isCut));
    assertFalse(ours.queryExecution().executedPlan().toString().contains("Exchange"));
  }

  @Test
  void aPieceThatFallsBackGivesOnlyItsOwnRows() {
    Sessions.with(
        spark,
        Map.of("spark.paimon-scan.memory", "1kb"),
        () -> {
          for (String table : List.of("keyed", "vectors", "facts")) {
            BatchScanExec scan = scans(sameAsStock("SELECT * FROM %s." + table)).get(0);
            assertTrue(isCut(scan) && metric(scan, "native.fallbacks") > 2, table);
          }
        });
  }
}
