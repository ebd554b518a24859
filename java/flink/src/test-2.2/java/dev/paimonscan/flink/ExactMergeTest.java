package dev.paimonscan.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Histories that stock Paimon merges wrongly, sent through SQL with one checkpoint a batch. */
class ExactMergeTest extends WithBucketCounts {
  private static final String EXACT = " merge-engine=partial-update";

  /** Copies the changes of {@code changes} since its first snapshot, in one checkpoint. */
  private void copy(String catalog, String target, int rows) throws Exception {
    Job job =
        new Session(catalog, folder, "execution.checkpointing.interval=1d")
            .start(
                String.format(
                    "INSERT INTO %s SELECT * FROM changes /*+ OPTIONS('scan.snapshot-id'='1') */",
                    target));
    job.awaitInput(rows);
    job.stop(folder);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"paimon-scan | 1,1,30,null", "paimon | 1,1,30,20"})
  void aDeleteIsNotLost(String catalog, String result) throws Exception {
    create(
        "changes (pt INT, id INT, a INT, b INT)",
        "primary-key=pt,id bucket=1 changelog-producer=input");
    create(
        "t (pt INT, id INT, a INT, b INT) PARTITIONED BY (pt)",
        OPTIONS + "primary-key=pt,id partial-update.remove-record-on-delete=true" + EXACT);
    commit("t", "1,1,10,20");
    if (catalog.equals(Session.OURS)) {
      rescale("t", 2);
    }
    commit("changes", "-D 1,1,10,20", "+I 1,1,30,null");
    copy(catalog, "t", 2);
    assertEquals(result, rows("t"));
    assertEquals(catalog.equals(Session.OURS) ? "p1:1/2" : "p1:1/4", layout("t"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFieldKeepsItsVersion(boolean inTwoCheckpoints) throws Exception {
    create(
        "t (id INT, seq INT, total INT, `last` INT)",
        "primary-key=id bucket=1 fields.seq.sequence-group=total,last fields.total.aggregate-function=sum"
            + " fields.last.aggregate-function=last_non_null_value"
            + EXACT);
    commit("t", "1,9,6,9", "1,10,4,10");
    String[][] batches = {
      {"1,30,30,30", "1,20,20,20"}, {"+U 1,25,5,25", "-U 1,20,20,null", "+U 1,30,2,null"}
    };
    if (!inTwoCheckpoints) {
      batches =
          new String[][] {Arrays.stream(batches).flatMap(Arrays::stream).toArray(String[]::new)};
    }
    for (String[] batch : batches) {
      ours.run("DROP TABLE IF EXISTS changes");
      create(
          "changes (id INT, seq INT, total INT, `last` INT)",
          "primary-key=id bucket=1 changelog-producer=input");
      commit("changes", batch);
      copy(Session.OURS, "t", batch.length);
    }
    assertEquals("1,30,47,30", rows("t"));
    ours.run("CALL sys.compact(`table` => 'default.t')");
    assertEquals("[+I[1, 30, 47, 30]]", ours.rows("SELECT * FROM t").toString());
  }

  @Test
  void aTableThatCannotBeExactIsRefusedBeforeAJobStarts() throws Exception {
    create("t (id INT, a INT, b INT)", "primary-key=id bucket=1 sequence.field=a" + EXACT);
    ours.assertFails(
        "Cannot write t exactly: sequence.field", "EXPLAIN INSERT INTO t VALUES (1, 1, 1)");
    ours.run("ALTER TABLE t SET ('write.exact-merge' = 'false')", "INSERT INTO t VALUES (1, 1, 1)");
    assertEquals("1,1,1", rows("t"));
  }

  /** A stream's records wait in the postponed bucket until a compaction merges them. */
  @ParameterizedTest
  @ValueSource(strings = {"bucket=-1", "bucket=-2"})
  void soItIsWithOtherBuckets(String buckets) throws Exception {
    createChangesAndTarget(buckets);
    copy(Session.OURS, "t", 1);
    ours.run("CALL sys.compact(`table` => 'default.t')", "DROP TABLE changes");
    createChanges("-D 1,10,20", "+I 1,30,null");
    copy(Session.OURS, "t", 2);
    ours.run("CALL sys.compact(`table` => 'default.t')");
    assertEquals("1,30,null", rows("t"));
  }

  @Test
  void aJobWithALocalMergeMovesToOurCatalogAndGoesWithoutIt() throws Exception {
    createChangesAndTarget("bucket=1 local-merge-buffer-size=4mb");
    String insert = "INSERT INTO t SELECT * FROM changes /*+ OPTIONS('scan.snapshot-id'='1') */";
    Job stock = new Session(Session.STOCK, folder).start(insert);
    stock.await("1,10,20", () -> rows("t"));
    String savepoint = stock.stop(folder);
    commit("changes", "-D 1,10,20", "+I 1,30,null");
    new Session(Session.OURS, folder, "execution.state-recovery.path=" + savepoint)
        .start(insert)
        .await("1,30,null", () -> rows("t"));
  }

  @Test
  void aSortCompactionIsRefusedOnlyIfItWouldDropADelete() throws Exception {
    create("t (id INT, seq INT)", "primary-key=id bucket=-1 sequence.field=seq");
    String sort =
        "CALL sys.compact(`table` => 'default.t', order_strategy => 'order', order_by => 'seq')";
    ours.run("INSERT INTO t VALUES (1, 5), (2, 5)", sort, "DELETE FROM t WHERE id = 1");
    ours.assertFails("would drop its kept deletes", sort);
    ours.run("CALL sys.compact(`table` => 'default.t')", "INSERT INTO t VALUES (1, 4)");
    assertEquals("2,5", rows("t"));
  }

  private void createChangesAndTarget(String options) throws Exception {
    createChanges("+I 1,10,20");
    create(
        "t (id INT, a INT, b INT)",
        options + " primary-key=id partial-update.remove-record-on-delete=true" + EXACT);
  }

  private void createChanges(String... records) throws Exception {
    create("changes (id INT, a INT, b INT)", "primary-key=id bucket=1 changelog-producer=input");
    commit("changes", records);
  }
}
