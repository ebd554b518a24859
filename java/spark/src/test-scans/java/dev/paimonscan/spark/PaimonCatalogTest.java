package dev.paimonscan.spark;

import static dev.paimonscan.spark.Sessions.assertFails;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.CachingCatalog;
import org.apache.paimon.spark.catalog.WithPaimonCatalog;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The catalog within ours, which procedures and other libraries ask for. */
class PaimonCatalogTest {
  @ParameterizedTest
  @CsvSource({
    "ours, dev.paimonscan.spark.SparkCatalog",
    "spark_catalog, dev.paimonscan.spark.SparkGenericCatalog"
  })
  void itIsPaimonsOwnButNoProcedureCommitsToAReplacedTable(
      String catalog, Class<?> type, @TempDir Path folder) {
    SparkSession spark = Sessions.fresh();
    Sessions.addCatalog(spark, catalog, type, Map.of("warehouse", "file:" + folder));
    Sessions.addCatalog(spark, "other", SparkCatalog.class, Map.of("warehouse", "file:" + folder));
    spark.sql("USE " + catalog + ".default");
    spark.sql("CREATE TABLE source USING paimon AS SELECT 1 AS a");
    spark.sql("CALL sys.copy('default.source', 'default.target')");
    assertEquals(
        CachingCatalog.class,
        ((WithPaimonCatalog) spark.sessionState().catalogManager().catalog(catalog))
            .paimonCatalog()
            .getClass());

    spark.sql("REPLACE TABLE other.default.target AS SELECT 'new' AS b");
    assertFails(
        "not compatible", () -> spark.sql("CALL sys.copy('default.source', 'default.target')"));
    assertEquals(List.of("new"), rows(spark.table("target")));
  }
}
