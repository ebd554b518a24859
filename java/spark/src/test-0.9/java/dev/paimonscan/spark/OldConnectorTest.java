package dev.paimonscan.spark;

import static dev.paimonscan.spark.Sessions.assertFails;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OldConnectorTest {
  @Test
  void aLoneRetractionReadsTheSameBeforeAndAfterACompaction(@TempDir Path folder) {
    SparkSession spark = Sessions.open(Collections.singletonMap("warehouse", "file:" + folder));
    spark.sql(
        "CREATE TABLE stock.db.t (k INT, v INT, op STRING) TBLPROPERTIES ('primary-key'='k',"
            + " 'bucket'='1', 'merge-engine'='aggregation', 'fields.v.aggregate-function'='sum',"
            + " 'rowkind.field'='op')");
    spark.sql("INSERT INTO t VALUES (1, 5, '-D')");
    assertEquals(Collections.singletonList("1|-5"), rows(spark.sql("SELECT k, v FROM t")));
    spark.sql("CALL sys.compact(table => 't')");
    assertEquals(Collections.singletonList("1|-5"), rows(spark.sql("SELECT k, v FROM t")));
  }

  @Test
  void onlyAPartitionWithAnotherCountIsRefused(@TempDir Path folder) {
    SparkSession spark = Sessions.open(Collections.singletonMap("warehouse", "file:" + folder));
    spark.sql(
        "CREATE TABLE t (pt INT, k INT) PARTITIONED BY (pt) TBLPROPERTIES ('primary-key'='pt,k',"
            + " 'bucket'='1')");
    spark.sql("INSERT INTO t VALUES (1, 3)");
    spark.sql("ALTER TABLE t SET TBLPROPERTIES ('bucket'='64')");
    assertFails("previous bucket num is 1", () -> spark.sql("INSERT INTO t VALUES (1, 3)"));
    spark.sql("INSERT INTO t VALUES (2, 3)");
    assertEquals(Arrays.asList("1|3", "2|3"), rows(spark.sql("SELECT * FROM t")));
  }
}
