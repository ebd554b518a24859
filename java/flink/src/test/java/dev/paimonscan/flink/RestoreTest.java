package dev.paimonscan.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A restored job must lose and repeat no row. The sink counts how often each key arrives. */
class RestoreTest extends InWarehouse {
  private static final int KEYS = 6000;

  /** Slows a job down, and fails it on request. */
  public static final class Brake extends ScalarFunction {
    private static final long serialVersionUID = 1L;
    static volatile boolean slow;
    static volatile boolean failing;

    public Integer eval(Integer key) throws InterruptedException {
      if (slow) {
        Thread.sleep(10);
      }
      if (failing) {
        throw new IllegalStateException("A failure in mid-split");
      }
      return key;
    }
  }

  private void createTables(String options) {
    create(
        "source (k INT, v INT)",
        options + " read.batch-size=50 paimon-scan.batch-rows=37 scan.remove-normalize=true");
    create(
        "counts (k INT, n INT)",
        "primary-key=k bucket=1 merge-engine=aggregation fields.n.aggregate-function=sum");
  }

  /** Every other key passes the filter. */
  private void feed(int first, int end, int step) throws Exception {
    commit(
        "source",
        IntStream.range(first, end)
            .filter(k -> k % step == 0)
            .mapToObj(k -> k + "," + k % 2)
            .toArray(String[]::new));
  }

  private static List<String> onceEach(int end) {
    return IntStream.range(0, end / 2)
        .mapToObj(k -> 2 * k + 1 + ",1")
        .sorted()
        .collect(Collectors.toList());
  }

  private Job start(String catalog, boolean nativeEnabled, String restored) {
    List<String> settings = new ArrayList<>();
    settings.add("execution.checkpointing.dir=" + folder.resolve("checkpoints").toUri());
    settings.add(
        "execution.checkpointing.externalized-checkpoint-retention=RETAIN_ON_CANCELLATION");
    if (restored != null) {
      settings.add("execution.state-recovery.path=" + restored);
    }
    Session session = new Session(catalog, folder, settings.toArray(new String[0]));
    session.environment.createTemporarySystemFunction("brake", Brake.class);
    return session.start(
        "INSERT INTO counts SELECT brake(k), 1 FROM source"
            + " /*+ OPTIONS('paimon-scan.native.enabled'='"
            + nativeEnabled
            + "') */ WHERE v = 1");
  }

  @ParameterizedTest
  @CsvSource({
    "bucket=-1, true, true",
    "bucket=-1, false, true",
    "primary-key=k bucket=1, true, false",
    // With its default sort engine, Paimon returns a merge in one batch, which no checkpoint cuts.
    "primary-key=k bucket=1 sort-engine=min-heap, false, true"
  })
  void aFailureInMidSplitLosesAndRepeatsNothing(String options, boolean before, boolean after)
      throws Exception {
    createTables(options);
    if (options.contains("primary-key")) {
      feed(0, KEYS, 3);
    }
    feed(0, KEYS, 1);
    Brake.slow = true;
    Job first = start(Session.OURS, before, null);
    first.await(true, () -> !read("counts").isEmpty());
    Brake.failing = true;
    String failure = first.failure();
    Brake.slow = false;
    Brake.failing = false;
    assertTrue(failure.contains("A failure in mid-split"), failure);
    assertTrue(read("counts").size() < KEYS / 4);

    String checkpoint =
        Cluster.RUNNING
            .getArchivedExecutionGraph(first.id)
            .get()
            .getCheckpointStatsSnapshot()
            .getHistory()
            .getLatestCompletedCheckpoint()
            .getExternalPath();
    Job second = start(Session.OURS, after, checkpoint);
    // Paimon's committer fails once on purpose if it had files left to commit.
    Cluster.await(true, () -> second.hasEnded() || read("counts").contains(KEYS - 1 + ",1"));
    Job last = second;
    if (second.hasEnded()) {
      assertTrue(second.failure().contains("intentionally thrown"), second.failure());
      last = start(Session.OURS, after, checkpoint);
    }
    last.await(onceEach(KEYS), () -> read("counts"));
    last.stop(folder);
    assertEquals(onceEach(KEYS), read("counts"));
    assertEquals(after, Metrics.scanned(last.id, "rows") > 0);
  }

  /** The guide's way: stop with a savepoint once the job has caught up. */
  @Test
  void aJobMovesFromTheStockCatalogAndBack() throws Exception {
    createTables("bucket=-1");
    String savepoint = null;
    int fed = 0;
    for (String catalog : Arrays.asList(Session.STOCK, Session.OURS, Session.STOCK)) {
      feed(fed, fed + 1000, 1);
      fed += 1000;
      Job job = start(catalog, true, savepoint);
      job.await(onceEach(fed), () -> read("counts"));
      savepoint = job.stop(folder);
      assertEquals(onceEach(fed), read("counts"));
      assertEquals(catalog.equals(Session.OURS), Metrics.scanned(job.id, "rows") > 0);
    }
  }
}
