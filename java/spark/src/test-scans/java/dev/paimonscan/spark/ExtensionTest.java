package dev.paimonscan.spark;

import static dev.paimonscan.spark.Plans.nativeSplits;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Native scans over Paimon's own catalogs. */
class ExtensionTest {
  @ParameterizedTest
  @CsvSource({
    "paimon, org.apache.paimon.spark.SparkCatalog",
    "spark_catalog, org.apache.paimon.spark.SparkGenericCatalog"
  })
  void readsAreNativeAndWritesArePaimons(String catalog, Class<?> type, @TempDir Path folder) {
    SparkSession spark = Sessions.fresh(true, null);
    Sessions.addCatalog(spark, catalog, type, Map.of("warehouse", "file:" + folder));
    spark.sql("USE " + catalog + ".default");
    spark.sql(
        "CREATE TABLE t (k INT, v STRING) USING paimon TBLPROPERTIES ('primary-key'='k', 'bucket'='1')");
    spark.sql("INSERT INTO t VALUES (1, 'old'), (2, 'b')");
    String path = folder + "/default.db/t";
    spark.sql("SELECT 1 AS k, 'a' AS v").write().format("paimon").mode("append").save(path);

    for (Dataset<Row> query :
        List.of(
            spark.sql("SELECT * FROM t"),
            spark.read().format("paimon").table("t"),
            spark.read().format("paimon").load(path))) {
      assertEquals(List.of("1|a", "2|b"), rows(query));
      assertEquals(1, nativeSplits(query));
    }
    Dataset<Row> old = spark.read().format("paimon").option("scan.snapshot-id", 1).load(path);
    assertEquals(List.of("1|old", "2|b"), rows(old));
    assertEquals(1, nativeSplits(old));

    String replace = "EXPLAIN REPLACE TABLE t USING paimon PARTITIONED BY (a) AS SELECT 1 a, 2 b";
    assertFalse(spark.sql(replace).first().getString(0).contains("Atomic"));
  }
}
