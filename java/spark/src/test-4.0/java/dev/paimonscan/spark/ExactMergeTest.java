package dev.paimonscan.spark;

import static dev.paimonscan.spark.Sessions.assertFails;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQL has no row kinds, so a column gives them. */
class ExactMergeTest {
  private static final String OPTIONS =
      "'primary-key'='id', 'bucket'='1', 'merge-engine'='partial-update', 'rowkind.field'='kind',"
          + " 'write.exact-merge'='true'";

  private SparkSession spark;

  @BeforeEach
  void open(@TempDir Path folder) {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
  }

  @ParameterizedTest
  @CsvSource({"ours, false, 1|30|null", "ours, true, 1|30|null", "stock, false, 1|30|20"})
  void aDeleteAndAReinsertInOneStatement(String catalog, boolean v2, String expected) {
    spark.conf().set("spark.paimon.write.use-v2-write", v2);
    spark.sql(
        "CREATE TABLE t (id BIGINT, a BIGINT, b BIGINT, kind STRING) TBLPROPERTIES ("
            + OPTIONS
            + ", 'force-lookup'='true', 'partial-update.remove-record-on-delete'='true')");
    insert(catalog, "(1, 10, 20, '+I')");
    insert(catalog, "(1, NULL, NULL, '-D'), (1, 30, NULL, '+U')");
    assertEquals(List.of(expected), rows(spark.sql("SELECT id, a, b FROM stock.db.t")));
  }

  @ParameterizedTest
  @CsvSource({"ours, false, thirty", "ours, true, thirty", "stock, false, middle"})
  void aFieldKeepsItsVersion(String catalog, boolean v2, String last) {
    spark.conf().set("spark.paimon.write.use-v2-write", v2);
    spark.sql(
        "CREATE TABLE t (id BIGINT, seq BIGINT, total BIGINT, last STRING, kind STRING) TBLPROPERTIES ("
            + OPTIONS
            + ", 'force-lookup'='true', 'fields.seq.sequence-group'='total,last',"
            + " 'fields.total.aggregate-function'='sum',"
            + " 'fields.last.aggregate-function'='last_non_null_value')");
    insert(catalog, "(1, 9, 6, 'nine', '+I'), (1, 10, 4, 'ten', '+I')");
    insert(catalog, "(1, 30, 30, 'thirty', '+I'), (1, 20, 20, 'twenty', '+I')");
    insert(catalog, "(1, 25, 5, 'middle', '+U'), (1, 20, 20, NULL, '-U'), (1, 30, 2, NULL, '+U')");
    assertEquals(List.of("1|30|47|" + last), rows(spark.sql("SELECT id, seq, total, last FROM t")));
  }

  @Test
  void aTableThatCompactionWouldSpoilIsRefused() {
    spark.sql(
        "CREATE TABLE t (id BIGINT, kind STRING) TBLPROPERTIES ("
            + OPTIONS
            + ", 'partial-update.remove-record-on-delete'='true')");
    assertFails("force-lookup=true", () -> insert("ours", "(1, '+I')"));
  }

  @Test
  void aWriteByPathIsOursOnlyIfItNamesTheCatalog(@TempDir Path folder) {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    spark.sql(
        "CREATE TABLE t (id BIGINT, kind STRING) TBLPROPERTIES ("
            + OPTIONS
            + ", 'partial-update.remove-record-on-delete'='true')");
    String path = "file:" + folder + "/db.db/t";
    DataFrameWriter<Row> writer =
        spark.sql("SELECT 1L AS id, '+I' AS kind").write().format("paimon").mode("append");
    writer.save(path);
    assertFails("force-lookup=true", () -> writer.option("catalog", "ours").save(path));
    assertEquals(List.of("1"), rows(spark.sql("SELECT id FROM t")));
  }

  /** From one task, so that the rows keep their order. */
  private void insert(String catalog, String values) {
    spark.sql("INSERT INTO " + catalog + ".db.t SELECT /*+ COALESCE(1) */ * FROM VALUES " + values);
  }
}
