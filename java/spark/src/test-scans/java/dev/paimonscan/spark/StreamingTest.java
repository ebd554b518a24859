package dev.paimonscan.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.streaming.StreamExecution;
import org.apache.spark.sql.execution.streaming.StreamingQueryWrapper;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stream gives the rows that it gives in Paimon's own catalog, in the same order. */
class StreamingTest {
  @TempDir Path folder;
  private SparkSession spark;
  private boolean namesFiles;

  /** What one run of a stream saw. The splits are those of its last micro-batch. */
  private record Run(List<String> rows, long reportedRows, long nativeSplits, long fallbacks) {}

  @BeforeEach
  void open() {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      value = {
        "'bucket'='-1' # false",
        "'primary-key'='k', 'bucket'='2' # false",
        "'primary-key'='k', 'bucket'='1', 'changelog-producer'='lookup' # true"
      })
  void aSnapshotAndThenItsChanges(String options, boolean showsKinds) throws Exception {
    namesFiles = true;
    spark.sql("CREATE TABLE t (k BIGINT, v STRING) TBLPROPERTIES (" + options + ")");
    spark.sql("INSERT INTO t SELECT id, 'a' FROM range(0, 5000, 1, 1)");
    spark.sql("INSERT INTO t SELECT id, 'b' FROM range(0, 50, 3, 1)");
    assertSameAndNative(showsKinds);
    spark.sql("INSERT INTO t SELECT id, 'c' FROM range(0, 50, 5, 1)");
    spark.sql("ALTER TABLE t ADD COLUMN w INT");
    spark.sql("DELETE FROM t WHERE k = 7");
    spark.sql("INSERT INTO t VALUES (1, 'd', 1)");
    assertSameAndNative(showsKinds);
  }

  private void assertSameAndNative(boolean showsKinds) throws Exception {
    Run stock = run(stream("stock", showsKinds), "stock");
    Run ours = run(stream("ours", showsKinds), "ours");
    assertFalse(stock.rows.isEmpty());
    assertEquals(stock.rows, ours.rows);
    assertEquals(ours.rows.size(), ours.reportedRows);
    assertEquals(0, stock.nativeSplits + ours.fallbacks);
    assertTrue(ours.nativeSplits > 0);
  }

  @Test
  void oneCheckpointServesBothReaders() throws Exception {
    spark.sql("CREATE TABLE t AS SELECT 1 AS k");
    assertEquals(new Run(List.of("1"), 1, 1, 0), run(stream("ours", false), "both"));
    spark.sql("INSERT INTO t VALUES (2)");
    spark.conf().set(NativeScan.SWITCH, "false");
    assertEquals(new Run(List.of("2"), 1, 0, 0), run(stream("ours", false), "both"));
    spark.conf().unset(NativeScan.SWITCH);
    spark.sql("INSERT INTO t VALUES (3)");
    assertEquals(new Run(List.of("3"), 1, 1, 0), run(stream("ours", false), "both"));
    spark.sql("ALTER TABLE t SET TBLPROPERTIES ('file.format'='" + InHouseFormat.NAME + "')");
    spark.sql("INSERT INTO t VALUES (4)");
    assertEquals(new Run(List.of("4"), 1, 0, 0), run(stream("ours", false), "both"));
  }

  @Test
  void theExtensionReadsAPathIntoOperatorsWithState() throws Exception {
    spark.sql("CREATE TABLE t AS SELECT id % 3 AS k FROM range(0, 9, 1, 1)");
    spark = Sessions.fresh(true, null);
    Dataset<Row> keys = spark.readStream().format("paimon").load(folder + "/db.db/t");
    Run run = run(keys.join(keys, "k").dropDuplicates("k"), "path");
    assertEquals(List.of("0", "1", "2"), run.rows.stream().sorted().toList());
    assertTrue(run.nativeSplits > 0);
  }

  private Dataset<Row> stream(String catalog, boolean showsKinds) {
    return spark
        .readStream()
        .format("paimon")
        .table(catalog + ".db." + (showsKinds ? "`t$audit_log`" : "t"));
  }

  private Run run(Dataset<Row> stream, String checkpoint) throws Exception {
    List<String> rows = new ArrayList<>();
    String[] columns = namesFiles ? new String[] {"*", "input_file_name()"} : new String[] {"*"};
    VoidFunction2<Dataset<Row>, Long> sink =
        (batch, id) ->
            batch.selectExpr(columns).collectAsList().forEach(row -> rows.add(row.mkString("|")));
    StreamingQuery query =
        stream
            .writeStream()
            .option("checkpointLocation", folder.resolve(checkpoint).toString())
            .trigger(Trigger.AvailableNow())
            .foreachBatch(sink)
            .start();
    query.awaitTermination();
    StreamExecution execution = ((StreamingQueryWrapper) query).streamingQuery();
    SparkPlan plan = execution.lastExecution().executedPlan();
    return new Run(
        rows,
        Arrays.stream(query.recentProgress()).mapToLong(StreamingQueryProgress::numInputRows).sum(),
        total(plan, "native.splits"),
        total(plan, "native.fallbacks"));
  }

  private static long total(SparkPlan plan, String metric) {
    long[] total = {plan.metrics().contains(metric) ? plan.metrics().apply(metric).value() : 0};
    plan.children().foreach(child -> total[0] += total(child, metric));
    return total[0];
  }
}
