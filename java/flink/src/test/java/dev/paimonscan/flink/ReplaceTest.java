package dev.paimonscan.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.concurrent.Future;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replace changes all of the table or nothing, whatever Flink's settings. */
class ReplaceTest extends InWarehouse {
  private static final String ATOMIC = "table.rtas-ctas.atomicity-enabled=true";

  @BeforeEach
  void fill() throws Exception {
    create("t (k INT, v INT)", "primary-key=k bucket=1");
    commit("t", "1,10", "2,20");
  }

  private void assertUntouched() throws Exception {
    assertEquals("1,10 2,20", rows("t"));
    assertEquals(0, table("t").schema().id());
    Cluster.await("[]", () -> table("t").branchManager().branches());
  }

  @ParameterizedTest
  @ValueSource(strings = {"filesystem", "hive", "rest"})
  void itKeepsTheTableOnFailureAndMayReadIt(String kind) throws Exception {
    if (!kind.equals("filesystem")) {
      use(kind.equals("hive") ? Servers.hive() : Servers.rest());
      fill();
    }
    String replace = "REPLACE TABLE t AS";
    if (kind.equals("rest") && Cluster.LINE.equals("1.20")) {
      ours.assertFails("a new definition needs Paimon 2.1", replace + " SELECT 1 AS n");
      replace = "REPLACE TABLE t WITH ('primary-key'='k', 'bucket'='1') AS";
    }
    ours.assertFails(
        "NumberFormatException",
        "CREATE OR " + replace + " SELECT k, CAST('x' || CAST(v AS STRING) AS INT) AS v FROM t");
    assertUntouched();
    ours.run(replace + " SELECT k, v + 1 AS v FROM t");
    assertEquals("1,11 2,21", rows("t"));
    assertEquals("[+I[1, 11], +I[2, 21]]", ours.rows("SELECT * FROM t").toString());
    assertEquals("[]", table("t").branchManager().branches().toString());
    ours.run("DROP TABLE t");
    assertFalse(stock.listTables("default").contains("t"));
  }

  @Test
  void whatCannotBePlannedChangesNothing() throws Exception {
    ours.assertFails("bucket-key", "REPLACE TABLE t WITH ('bucket'='2') AS SELECT k FROM t");
    ours.assertFails(
        "did you mean", "REPLACE TABLE t WITH ('paimon-scan.memroy'='1g') AS SELECT k FROM t");
    new Session(Session.OURS, folder)
        .assertFails("never ends", "REPLACE TABLE t AS SELECT k FROM t");
    ours.assertFails("already exists", "CREATE TABLE t AS SELECT 1 AS k");
    assertUntouched();
  }

  @Test
  void constantsEndInStreamingModeToo() throws Exception {
    new Session(Session.OURS, folder, "table.dml-sync=true")
        .run("CREATE OR REPLACE TABLE t AS SELECT * FROM (VALUES (7), (8)) AS given (z)");
    assertEquals("7 8", rows("t"));
  }

  @Test
  void aCommitMeanwhileSurvivesAndFailsTheStatement() throws Exception {
    Session restarting = Session.batch(Session.OURS, folder, "restart-strategy.type=fixed-delay");
    Meanwhile.set(restarting, () -> commit("t", "3,30"));
    restarting.assertFails(
        "written to meanwhile", "REPLACE TABLE t AS SELECT meanwhile(k) AS n FROM t");
    assertEquals("1,10 2,20 3,30", rows("t"));
  }

  @Test
  void aBatchJobThatRestartsPublishesEachRowOnce() throws Exception {
    Session restarting =
        Session.batch(
            Session.OURS,
            folder,
            ATOMIC,
            "restart-strategy.type=fixed-delay",
            "restart-strategy.fixed-delay.delay=0s");
    Meanwhile.set(restarting, () -> fail("once"));
    restarting.run(
        "CREATE OR REPLACE TABLE t WITH ('partition'='v') AS SELECT meanwhile(k) AS n, v FROM t");
    assertEquals("1,10 2,20", rows("t"));
    assertEquals("[v]", table("t").partitionKeys().toString());
    restarting.run("CREATE OR REPLACE TABLE fresh AS SELECT 7 AS n");
    assertEquals("7", rows("fresh"));
  }

  private Session streamOfNumbers(String... settings) {
    Session stream = new Session(Session.OURS, folder, settings);
    stream.run(
        "CREATE TEMPORARY TABLE numbers (k INT) WITH ('connector'='datagen', 'fields.k.kind'='sequence',"
            + " 'fields.k.start'='1', 'fields.k.end'='300', 'number-of-rows'='300', 'rows-per-second'='5')");
    return stream;
  }

  @Test
  void aStreamThatEndsIsPublishedWholeAndOneThatIsStoppedIsNot() throws Exception {
    Session stream = streamOfNumbers();
    String replace =
        "REPLACE TABLE t WITH ('primary-key'='k', 'bucket'='2') AS SELECT k FROM numbers";
    Job stopped = stream.start(replace);
    stopped.await(true, () -> Metrics.sum(stopped.id, "Writer", "numRecordsIn") > 0);
    Future<String> drained =
        Cluster.RUNNING.stopWithSavepoint(
            stopped.id, folder.toUri().toString(), true, SavepointFormatType.CANONICAL);
    String refusal = ExceptionUtils.stringifyException(assertThrows(Exception.class, drained::get));
    assertTrue(refusal.contains("a part of the query's rows"), refusal);
    assertFalse(stopped.hasEnded());
    String savepoint =
        Cluster.RUNNING
            .stopWithSavepoint(
                stopped.id, folder.toUri().toString(), false, SavepointFormatType.CANONICAL)
            .get();
    assertUntouched();

    String failure =
        streamOfNumbers(
                "execution.state-recovery.path=" + savepoint, "restart-strategy.type=fixed-delay")
            .start(replace)
            .failure();
    assertTrue(failure.contains("cannot resume from a checkpoint"), failure);
    assertUntouched();

    stream.environment.executeSql(replace + " /*+ OPTIONS('rows-per-second'='200') */").await();
    assertEquals(300, read("t").size());
    assertEquals("[]", table("t").branchManager().branches().toString());
  }
}
