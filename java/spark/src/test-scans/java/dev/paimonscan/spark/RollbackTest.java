package dev.paimonscan.spark;

import static dev.paimonscan.spark.Sessions.rows;
import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.Collections;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Procedures that make a snapshot id name another snapshot, with the catalog's caches on. */
class RollbackTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "rollback(table => 'db.t', version => '1')",
        "rollback(table => 'db.t', version => 'first')",
        "rollback_to_timestamp(table => 'db.t', timestamp => %d)",
        "fast_forward(table => 'db.t', branch => 'other')"
      })
  void laterCommitsBuildOnTheRestoredSnapshot(String call, @TempDir Path folder) throws Exception {
    SparkSession spark = Sessions.open(Collections.singletonMap("warehouse", "file:" + folder));
    spark.sql("CREATE TABLE t (id INT) TBLPROPERTIES ('primary-key'='id', 'bucket'='1')");
    spark.sql("INSERT INTO t VALUES (1)");
    long afterFirst = System.currentTimeMillis();
    spark.sql("CALL sys.create_tag(table => 'db.t', tag => 'first')");
    spark.sql("CALL sys.create_branch(table => 'db.t', branch => 'other', tag => 'first')");
    spark.sql("INSERT INTO t VALUES (2)");
    assertEquals(asList("1", "2"), rows(spark.sql("SELECT * FROM t")));

    spark.sql("CALL sys." + String.format(call, afterFirst));
    spark.sql("INSERT INTO t VALUES (3)");
    spark.sql("INSERT INTO t VALUES (4)");

    assertEquals(asList("1", "3", "4"), rows(spark.sql("SELECT * FROM t")));
    assertEquals(asList("1", "3", "4"), rows(spark.sql("SELECT * FROM stock.db.t")));
  }

  @Test
  void aFastForwardTakesTheTableBackToTheBranchsColumns(@TempDir Path folder) {
    SparkSession spark = Sessions.open(Collections.singletonMap("warehouse", "file:" + folder));
    spark.sql("CREATE TABLE t AS SELECT 1 AS id");
    spark.sql("CALL sys.create_tag(table => 'db.t', tag => 'first')");
    spark.sql("CALL sys.create_branch(table => 'db.t', branch => 'other', tag => 'first')");
    spark.sql("ALTER TABLE t ADD COLUMN a INT");
    spark.sql("ALTER TABLE t ADD COLUMN b INT");
    spark.sql("CALL sys.fast_forward(table => 'db.t', branch => 'other')");
    spark.sql("INSERT INTO t (id) VALUES (2)");
    assertEquals(asList("1", "2"), rows(spark.sql("SELECT * FROM t")));
  }
}
