package dev.paimonscan.spark;

import static dev.paimonscan.spark.Sessions.assertFails;

import java.nio.file.Path;
import java.util.Collections;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OldConnectorTest {
  @Test
  void aTableThatAsksForExactMergesIsNotWritten(@TempDir Path folder) {
    SparkSession spark = Sessions.open(Collections.singletonMap("warehouse", "file:" + folder));
    spark.sql(
        "CREATE TABLE t (k INT, v INT) TBLPROPERTIES ('primary-key'='k', 'write.exact-merge'='true')");
    assertFails("needs Paimon 2.1", () -> spark.sql("INSERT INTO t VALUES (1, 1)"));
  }
}
