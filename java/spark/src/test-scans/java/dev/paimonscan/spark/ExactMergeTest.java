package dev.paimonscan.spark;

import static dev.paimonscan.spark.Sessions.assertFails;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL has no row kinds, so a column gives them. */
class ExactMergeTest {
  private static final String OPTIONS =
      "'primary-key'='id', 'bucket'='1', 'merge-engine'='partial-update', 'rowkind.field'='kind'";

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
            + ", 'partial-update.remove-record-on-delete'='true')");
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
            + ", 'fields.seq.sequence-group'='total,last',"
            + " 'fields.total.aggregate-function'='sum',"
            + " 'fields.last.aggregate-function'='last_non_null_value')");
    insert(catalog, "(1, 9, 6, 'nine', '+I'), (1, 10, 4, 'ten', '+I')");
    insert(catalog, "(1, 30, 30, 'thirty', '+I'), (1, 20, 20, 'twenty', '+I')");
    insert(catalog, "(1, 25, 5, 'middle', '+U'), (1, 20, 20, NULL, '-U'), (1, 30, 2, NULL, '+U')");
    assertEquals(List.of("1|30|47|" + last), rows(spark.sql("SELECT id, seq, total, last FROM t")));
  }

  /** Stock Spark creates the table, so it stores none of our options. */
  @ParameterizedTest
  @ValueSource(strings = {"1", "-1", "-2"})
  void soItIsOnAnOlderTableWithAnyBuckets(String buckets) {
    spark.sql(
        "CREATE TABLE stock.db.t (id BIGINT, a BIGINT, b BIGINT, kind STRING) TBLPROPERTIES ("
            + OPTIONS.replace("'1'", "'" + buckets + "'")
            + ", 'partial-update.remove-record-on-delete'='true')");
    insert("ours", "(1, 10, 20, '+I')");
    insert("ours", "(1, 10, 20, '-D'), (1, 30, NULL, '+U')");
    assertEquals(List.of("1|30|null"), rows(spark.sql("SELECT id, a, b FROM stock.db.t")));
  }

  @Test
  void createAndReplaceStoreTheSameOptions() {
    String definition =
        " TABLE t TBLPROPERTIES ('primary-key'='id', 'bucket'='1', 'merge-engine'='aggregation')"
            + " AS SELECT 1 AS id, 2 AS v";
    for (String verb : List.of("CREATE", "CREATE OR REPLACE")) {
      spark.sql(verb + definition);
      assertEquals(
          List.of("commit.discard-duplicate-files", "force-lookup"),
          rows(spark.sql("SELECT key FROM stock.db.`t$options` WHERE value = 'true'")));
    }
    assertFails(
        "Use changelog-producer=lookup",
        () ->
            spark.sql("ALTER TABLE t SET TBLPROPERTIES ('changelog-producer'='full-compaction')"));
  }

  @Test
  void aCopyOfAnOlderTableReadsAsItDoes() {
    spark.sql(
        "CREATE TABLE stock.db.t (id INT, v INT) TBLPROPERTIES ('primary-key'='id', 'bucket'='1',"
            + " 'merge-engine'='aggregation')");
    insert("ours", "(1, 2)");
    spark.sql("CALL sys.copy(source_table => 'db.t', target_table => 'db.u')");
    assertEquals(
        List.of(), rows(spark.sql("SELECT * FROM `u$options` WHERE key = 'force-lookup'")));
    assertEquals(List.of("1|2"), rows(spark.sql("SELECT * FROM u")));
  }

  @Test
  void aRowThatIsDeletedAndInsertedAgainStartsAnew() {
    spark.sql(
        "CREATE TABLE t (id INT, seq INT, total INT, note STRING) TBLPROPERTIES ('primary-key'='id',"
            + " 'merge-engine'='partial-update', 'fields.seq.sequence-group'='total',"
            + " 'fields.total.aggregate-function'='sum',"
            + " 'partial-update.remove-record-on-sequence-group'='seq')");
    insert("ours", "(1, 1, 10, 'old')");
    spark.sql("DELETE FROM t WHERE total = 10");
    insert("ours", "(1, 2, 5, NULL)");
    assertEquals(List.of("1|2|5|null"), rows(spark.sql("SELECT * FROM stock.db.t")));
  }

  @Test
  void aWriteByPathIsOursUnlessItNamesAnotherCatalog(@TempDir Path folder) throws Exception {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    spark.sql(
        "CREATE TABLE t (id BIGINT, seq BIGINT, kind STRING) TBLPROPERTIES ("
            + OPTIONS
            + ", 'sequence.field'='seq')");
    String path = "file:" + folder + "/db.db/t";
    DataFrameWriter<Row> writer =
        spark.sql("SELECT 1L id, 1L seq, '+I' kind").write().format("paimon").mode("append");
    assertFails("write.exact-merge=false", () -> writer.save(path));
    assertFails("write.exact-merge=false", () -> writer.save(folder + "/db.db/t/."));
    Path link = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("db.db/t"));
    assertFails("write.exact-merge=false", () -> writer.save(link.toString()));
    writer.option("catalog", "stock").save(path);
    assertFails("write.exact-merge=false", () -> insert("ours", "(2, 1, '+I')"));
    spark.sql("CALL sys.compact(table => 't')");
    spark.sql("SET `spark.paimon.write.exact-merge`=false");
    insert("ours", "(2, 1, '+I')");
    assertEquals(List.of("1", "2"), rows(spark.sql("SELECT id FROM t")));
    spark.sql("RESET `spark.paimon.write.exact-merge`");
    spark.sql("TRUNCATE TABLE t");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriteByPathIsExact(boolean streams, @TempDir Path folder) throws Exception {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    spark.sql(
        "CREATE TABLE t (id INT, a INT, b INT, kind STRING) TBLPROPERTIES ("
            + OPTIONS
            + ", 'partial-update.remove-record-on-delete'='true')");
    insert("ours", "(1, 10, 20, '+I')");
    spark.sql("CREATE TABLE changes (id INT, a INT, b INT, kind STRING)");
    spark.sql(
        "INSERT INTO changes SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 1, 1, '-D'), (1, 30, NULL, '+U')");
    String path = folder + "/db.db/t/";
    if (streams) {
      spark
          .readStream()
          .table("changes")
          .writeStream()
          .format("paimon")
          .option("checkpointLocation", folder + "/checkpoint")
          .trigger(Trigger.AvailableNow())
          .start(path)
          .awaitTermination();
    } else {
      spark.table("changes").write().format("paimon").mode("append").save(path);
    }
    assertEquals(List.of("1|30|null"), rows(spark.sql("SELECT id, a, b FROM stock.db.t")));
  }

  @Test
  void aWriteByPathSeesTheLatestSchemaAndIgnoresABrokenCatalog(@TempDir Path folder) {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    Sessions.addCatalog(spark, "broken", SparkCatalog.class, Map.of("metastore", "none"));
    spark.sql("CREATE TABLE t (id INT)");
    for (int id = 1; id <= 2; id++) {
      spark
          .sql("SELECT " + id + " id, 'x' z")
          .write()
          .format("paimon")
          .mode("append")
          .option("write.merge-schema", true)
          .save(folder + "/db.db/t");
    }
    assertEquals(List.of("1|x", "2|x"), rows(spark.sql("SELECT * FROM t")));
    spark.sql("ALTER TABLE stock.db.t ADD COLUMN y INT");
    spark
        .sql("SELECT 3 id, 'x' z, 7 y")
        .write()
        .format("paimon")
        .mode("append")
        .save(folder + "/db.db/t");
    assertEquals(List.of("7"), rows(spark.sql("SELECT y FROM t WHERE id = 3")));
  }

  @Test
  void aTableOfTheSameNameElsewhereIsWrittenInItsOwnPlace(@TempDir Path other) {
    Sessions.addCatalog(
        spark,
        "other",
        org.apache.paimon.spark.SparkCatalog.class,
        Map.of("warehouse", "file:" + other));
    spark.sql("CREATE DATABASE other.db");
    spark.sql("CREATE TABLE other.db.t (id INT)");
    spark.sql("CREATE TABLE t (id INT)");
    spark.sql("SELECT 7 id").write().format("paimon").mode("append").save(other + "/db.db/t");
    assertEquals(List.of("7"), rows(spark.sql("SELECT * FROM other.db.t")));
    assertEquals(List.of(), rows(spark.sql("SELECT * FROM t")));
  }

  /** From one task, so that the rows keep their order. */
  private void insert(String catalog, String values) {
    spark.sql("INSERT INTO " + catalog + ".db.t SELECT /*+ COALESCE(1) */ * FROM VALUES " + values);
  }
}
