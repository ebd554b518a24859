package dev.paimonscan.write.replace.internal.snapshots;

import dev.paimonscan.write.replace.internal.files.Json;
import dev.paimonscan.write.replace.internal.job.Job;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.Snapshot;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.paimon.table.sink.BatchWriteBuilder;

/**
 * Finds streaming jobs of stock Paimon in a table's recent snapshots. Nothing could stop their
 * commits after a replace. They number their commits, while a batch, and a stream's end, has the
 * highest number there is.
 */
public final class RunningJobs {
  /** An option of the new definition, which is not stored. */
  public static final String IGNORE = "paimon-scan.replace.ignore-running-jobs";

  /** The property of a snapshot whose writer would notice a replace. */
  private static final String FENCED = "paimon-scan.fenced";

  /** A job counts as stopped after three times its longest pause, within these bounds. */
  private static final Duration LEAST_SILENCE = Duration.ofMinutes(5);

  private static final Duration MOST_SILENCE = Duration.ofHours(1);
  private static final int MOST_SNAPSHOTS = 100;

  private RunningJobs() {}

  /** The same snapshot, so marked if it is a streaming job's. */
  public static Snapshot fenced(Snapshot snapshot) {
    if (snapshot.commitIdentifier() == BatchWriteBuilder.COMMIT_IDENTIFIER) {
      return snapshot;
    }
    ObjectNode json = Json.object(snapshot.toJson());
    ObjectNode properties =
        json.hasNonNull("properties")
            ? (ObjectNode) json.get("properties")
            : json.putObject("properties");
    properties.put(FENCED, "true");
    return Snapshot.fromJson(json.toString());
  }

  public static void refuse(Job job) throws IOException {
    long now = System.currentTimeMillis();
    for (List<Snapshot> commits : recentByUser(job, now).values()) {
      Snapshot last = commits.get(0);
      long patience = LEAST_SILENCE.toMillis();
      for (int i = 1; i < commits.size(); i++) {
        long pause = commits.get(i - 1).timeMillis() - commits.get(i).timeMillis();
        patience = Math.min(Math.max(patience, 3 * pause), MOST_SILENCE.toMillis());
      }
      long silence = now - last.timeMillis();
      if (silence < patience && isOfStockStream(last)) {
        throw new UnsupportedOperationException(
            String.format(
                "a streaming job (commit user %s) committed snapshot %d, %d s ago, and would damage"
                    + " the new table. Stop it. Then wait until it has been silent for %d s, or give"
                    + " the new definition the option '%s'='true'",
                last.commitUser(), last.id(), silence / 1000, patience / 1000, IGNORE));
      }
    }
  }

  /** Each user's newest comes first. */
  private static Map<String, List<Snapshot>> recentByUser(Job job, long now) throws IOException {
    Map<String, List<Snapshot>> commits = new LinkedHashMap<>();
    for (long id = job.oldSnapshotId; id > Math.max(0, job.oldSnapshotId - MOST_SNAPSHOTS); id--) {
      Snapshot snapshot = job.snapshotOrNull(id);
      if (snapshot == null || now - snapshot.timeMillis() > 2 * MOST_SILENCE.toMillis()) {
        break;
      }
      commits.computeIfAbsent(snapshot.commitUser(), user -> new ArrayList<>()).add(snapshot);
    }
    return commits;
  }

  private static boolean isOfStockStream(Snapshot snapshot) {
    return snapshot.commitIdentifier() != BatchWriteBuilder.COMMIT_IDENTIFIER
        && !snapshot.commitUser().startsWith(Job.PREFIX)
        && !Json.object(snapshot.toJson()).path("properties").has(FENCED);
  }
}
