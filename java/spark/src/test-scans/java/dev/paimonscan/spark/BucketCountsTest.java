package dev.paimonscan.spark;

import static dev.paimonscan.spark.Sessions.assertFails;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Stock Spark creates {@code t} with keys 0 to 39 in two partitions, and ours rescales the first.
 */
class BucketCountsTest {
  private static final String KEYED = "'primary-key'='pt,k', ";

  @TempDir Path folder;
  private SparkSession spark;

  @BeforeEach
  void open() {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    // Otherwise all rows would reach one task, however they are shuffled.
    spark.conf().set("spark.sql.adaptive.enabled", false);
  }

  private void create(String options) {
    spark.sql(
        "CREATE TABLE stock.db.t (pt INT, k INT, v INT) PARTITIONED BY (pt) TBLPROPERTIES ("
            + options
            + ")");
    spark.sql("INSERT INTO t " + all(0));
  }

  private static String all(int value) {
    return "SELECT CAST(id % 2 + 1 AS INT) pt, CAST(id / 2 AS INT) k, "
        + value
        + " v FROM range(80)";
  }

  private void rescale(int count) {
    spark.sql("CALL sys.rescale(table => 't', bucket_num => " + count + ", partitions => 'pt=1')");
  }

  private String path() {
    return "file:" + folder + "/db.db/t";
  }

  /** Each partition's counts as {@code p1/4}, and then its rows and their sum. */
  private String state() {
    TreeSet<String> counts =
        FileStoreTableFactory.create(LocalFileIO.create(), new org.apache.paimon.fs.Path(path()))
            .store()
            .newScan()
            .plan()
            .files()
            .stream()
            .map(file -> "p" + file.partition().getInt(0) + "/" + file.totalBuckets())
            .collect(Collectors.toCollection(TreeSet::new));
    return counts + " " + rows(spark.sql("SELECT count(*), sum(v) FROM stock.db.t GROUP BY pt"));
  }

  /** Under lookup every task compacts, so two that shared a bucket would conflict. */
  @ParameterizedTest
  @CsvSource({"6, true", "3, false"})
  void everyStatementFollowsEachPartitionsCount(int count, boolean v2) {
    spark.conf().set("spark.paimon.write.use-v2-write", v2);
    create(KEYED + "'bucket'='4', 'changelog-producer'='lookup'");
    rescale(count);
    String counts = "[p1/" + count + ", p2/4] ";
    spark.sql("INSERT INTO t " + all(1));
    assertEquals(counts + "[40|40, 40|40]", state());
    if (count == 3) {
      spark.sql("UPDATE t SET v = 2 WHERE k < 10");
      spark.sql("DELETE FROM t WHERE k >= 30");
      spark.sql(
          "MERGE INTO t USING ("
              + all(5)
              + ") s ON t.pt = s.pt AND t.k = s.k WHEN MATCHED AND s.k = 0 THEN UPDATE SET v = s.v"
              + " WHEN NOT MATCHED THEN INSERT *");
      spark.sql("CALL sys.compact(table => 't')");
      assertEquals(counts + "[40|93, 40|93]", state());
      assertEquals(List.of("5", "5"), rows(spark.sql("SELECT v FROM t WHERE k = 35")));
    }
    spark.sql("INSERT OVERWRITE t PARTITION (pt = 1) SELECT k, v FROM (" + all(0) + ")");
    assertEquals(List.of("0"), rows(spark.sql("SELECT v FROM t WHERE pt = 1 AND k = 7")));
    assertEquals("[p1/4, p2/4]", state().replaceAll("] .*", "]"));
  }

  @Test
  void writesByPathDoTooAndPaimonsOwnWritersAreRefused() throws Exception {
    create(KEYED + "'bucket'='64', 'write-only'='true'");
    rescale(1);
    String row = "SELECT 1 pt, 3 k, 9 v";
    assertFails("changed from", () -> spark.sql("INSERT INTO stock.db.t " + row));
    spark.sql("SELECT 1 pt, 4 k, 0 v").write().format("paimon").mode("append").save(path());
    spark.sql("CREATE TABLE feed AS " + row);
    spark
        .readStream()
        .format("paimon")
        .load(path().replaceAll("t$", "feed"))
        .writeStream()
        .format("paimon")
        .option("checkpointLocation", folder.resolve("checkpoints").toString())
        .trigger(Trigger.AvailableNow())
        .start(path())
        .awaitTermination();
    assertEquals("[p1/1, p2/64] [40|0, 40|9]", state());
  }

  @Test
  void aFileThatADeleteRewroteStaysDeletedUnderAFilter() {
    create("'bucket'='4', 'bucket-key'='k'");
    rescale(3);
    spark.sql("CACHE TABLE t");
    spark.sql("DELETE FROM t WHERE k % 2 = 0");
    spark.sql("INSERT INTO t VALUES (1, 100, 1)");
    assertEquals(List.of("41"), rows(spark.sql("SELECT count(*) FROM t")));
    spark.sql("UNCACHE TABLE t");
    assertEquals("[p1/3, p2/4] [20|0, 21|1]", state());
    for (int key = 0; key < 6; key++) {
      assertEquals(key % 2 * 2, spark.sql("SELECT * FROM stock.db.t WHERE k = " + key).count());
    }
  }

  @Test
  void aRescaleKeepsDeletesAndTheOtherPartitions() {
    create(KEYED + "'bucket'='2', 'sequence.field'='v', 'dynamic-partition-overwrite'='false'");
    spark.sql("DELETE FROM t WHERE k < 10");
    spark.sql("CALL sys.compact(table => 't')");
    rescale(3);
    spark.sql("INSERT INTO t " + all(-1));
    assertEquals("[p1/3, p2/2] [30|0, 30|0]", state());
  }

  @Test
  void soDoesTheRescaleThatALargeInsertRunsOnPostponedBuckets() {
    assumeFalse(Connector.RELEASE.equals("V2_0"), "Paimon 2.0 runs none");
    create(
        KEYED + "'bucket'='-2', 'sequence.field'='v', 'postpone.target-row-num-per-bucket'='100'");
    spark.sql("DELETE FROM t WHERE k < 10");
    spark.sql(
        "INSERT INTO t SELECT 1, id + 40, 0 FROM range(4000) UNION ALL SELECT 2, id + 40, 0 FROM range(7000)");
    spark.sql("INSERT INTO t " + all(-1));
    assertEquals("[p1/64, p2/128] [4030|0, 7030|0]", state());
  }

  @Test
  void soDoesThatOfPostponedBuckets() {
    create(KEYED + "'bucket'='-2', 'sequence.field'='v'");
    spark.sql("DELETE FROM t WHERE k < 10");
    rescale(3);
    spark.sql("INSERT INTO t " + all(-1));
    assertEquals("[p1/3, p2/1] [30|0, 30|0]", state());
  }
}
