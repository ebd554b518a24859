package dev.paimonscan.spark;

import static dev.paimonscan.spark.Plans.metric;
import static dev.paimonscan.spark.Plans.nativeSplits;
import static dev.paimonscan.spark.Plans.scans;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A filter must give the rows that Spark finds when it tests all of them itself. */
class SoundFiltersTest {
  private static SparkSession spark;

  @BeforeAll
  static void write(@TempDir Path folder) {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    for (String format : List.of("orc", "parquet")) {
      spark.sql(
          "CREATE TABLE %s (k INT, d DOUBLE, t TIMESTAMP) TBLPROPERTIES ('file.format'='%s', 'source.split.open-file-cost'='1gb')"
              .formatted(format, format));
      int key = 0;
      for (String file : List.of("NaN 1", "1 NaN", "-0.0 -0.0", "0.0 -0.0", "7 9")) {
        String[] two = file.split(" ");
        spark.sql(
            ("INSERT INTO %s SELECT /*+ COALESCE(1) */ k, CAST(d AS DOUBLE), timestamp_micros(k)"
                    + " FROM VALUES (%d, '%s'), (%d, '%s') AS given(k, d)")
                .formatted(format, key++, two[0], key++, two[1]));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "d < 2",
        "d > 8",
        "d = 1",
        "d = 0",
        "d >= 0",
        "d <= -0.0D",
        "d <> 1",
        "d IN (0, 7)",
        "d BETWEEN 0 AND 1",
        "d = CAST('NaN' AS DOUBLE)",
        "d > 8 OR k = 4",
        "t > timestamp_micros(4)",
        "t = timestamp_micros(3)"
      })
  void noTestLosesARow(String test) {
    for (String table : List.of("orc", "parquet")) {
      Dataset<Row> all = spark.table("stock.db." + table).localCheckpoint();
      assertEquals(
          rows(all.where(test).select("k")),
          rows(spark.table(table).where(test).select("k")),
          table);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "parquet"})
  void theLeastAndGreatestAreThoseOfTheRows(String format) {
    spark.sql(
        "CREATE TABLE ends_%s (p INT, d DOUBLE) PARTITIONED BY (p) TBLPROPERTIES ('file.format'='%s')"
            .formatted(format, format));
    for (String file :
        List.of("(0, double('NaN')), (0, 1)", "(0, 5)", "(1, 2), (1, 3)", "(1, NULL)")) {
      spark.sql("INSERT INTO ends_" + format + " SELECT /*+ COALESCE(1) */ * FROM VALUES " + file);
    }
    String query = "SELECT min(d), max(d) FROM ends_" + format;
    assertEquals(List.of("1.0|NaN"), rows(spark.sql(query)));
    Dataset<Row> plain = spark.sql(query + " WHERE p = 1");
    assertEquals(List.of("2.0|3.0"), rows(plain));
    assertEquals(format.equals("parquet"), scans(plain).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"write-only", "deletion-vectors.enabled", "row-tracking.enabled"})
  void aChangeFindsTheRowsThatAQueryFinds(String option) {
    spark.sql("DROP TABLE IF EXISTS changed");
    spark.sql(
        "CREATE TABLE changed (k INT, d DOUBLE) TBLPROPERTIES ('file.format'='orc', '"
            + option
            + "'='true')");
    spark.sql(
        "INSERT INTO changed SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 1), (2, double('NaN'))");
    spark.sql("INSERT INTO changed VALUES (3, 7)");
    spark.sql("UPDATE changed SET k = k * 10 WHERE d > 5");
    assertEquals(List.of("1", "20", "30"), rows(spark.sql("SELECT k FROM changed")));
    spark.sql("DELETE FROM changed WHERE d > 5");
    assertEquals(List.of("1"), rows(spark.sql("SELECT k FROM changed")));
  }

  @Test
  void paimonDoesLoseThem() {
    assertNotEquals(
        rows(spark.sql("SELECT k FROM orc WHERE d > 8")),
        rows(spark.sql("SELECT k FROM stock.db.orc WHERE d > 8")));
  }

  @Test
  void filesAndRowsAreStillSkipped() {
    Dataset<Row> byTime = spark.sql("SELECT k FROM parquet WHERE t = timestamp_micros(3)");
    assertEquals(List.of("3"), rows(byTime));
    assertEquals(1, metric(scans(byTime).get(0), "numOutputRows"));

    Dataset<Row> byValue = spark.sql("SELECT k FROM parquet WHERE d = 7");
    assertEquals(List.of("8"), rows(byValue));
    // The reader also lets the two NaNs through.
    assertEquals(3, metric(scans(byValue).get(0), "numOutputRows"));

    // The files with a NaN have no bounds.
    Dataset<Row> byFloat = spark.sql("SELECT k FROM parquet WHERE d > 8");
    assertEquals(List.of("0", "3", "9"), rows(byFloat));
    assertEquals(3, nativeSplits(byFloat));
    assertEquals(3, metric(scans(byFloat).get(0), "numOutputRows"));
  }

  @Test
  void aRowIsFoundByItsId() {
    spark.sql("CREATE TABLE tracked (k INT) TBLPROPERTIES ('row-tracking.enabled'='true')");
    spark.sql("INSERT INTO tracked SELECT /*+ COALESCE(1) */ * FROM VALUES 10, 11, 12");
    for (String test : List.of("_ROW_ID = 1", "_SEQUENCE_NUMBER = 1 AND k = 11")) {
      assertEquals(
          List.of("11"), rows(spark.sql("SELECT k FROM `tracked$row_tracking` WHERE " + test)));
    }
  }
}
