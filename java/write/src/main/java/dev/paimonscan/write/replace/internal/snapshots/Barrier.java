package dev.paimonscan.write.replace.internal.snapshots;

import dev.paimonscan.write.replace.internal.catalogs.Host;
import dev.paimonscan.write.replace.internal.job.Change;
import dev.paimonscan.write.replace.internal.job.Job;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.Path;
import org.apache.paimon.stats.Statistics;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Stops the commits of handles that were loaded before a pin. Every commit reads the statistics of
 * the snapshot before it, so none can follow one whose statistics file is missing. Engines read
 * that file too, so such a snapshot is the latest only while a pin leads their readers elsewhere.
 */
public final class Barrier {
  /** The name is what a writer's error shows. */
  private static final String PREFIX = "stat-TableIsBeingReplaced_RetryOrRunRecover-";

  private Barrier() {}

  public static String file(Job job) {
    return PREFIX + job.id;
  }

  public static boolean isOn(Snapshot snapshot) {
    return snapshot.statistics() != null && snapshot.statistics().startsWith(PREFIX);
  }

  /** The job's snapshot after its anchor, or {@code null}. */
  public static Snapshot find(Job job) throws IOException {
    Snapshot next = job.snapshotOrNull(job.anchorId() + 1);
    return next != null && next.commitUser().equals(job.name()) ? next : null;
  }

  /** Sees to it that the job's snapshot after its anchor cannot land unless it has. */
  public static void forestall(Host host, Job job) throws Exception {
    Snapshot latest = job.table.snapshotManager().latestSnapshot();
    if (latest != null && latest.id() == job.anchorId()) {
      host.commit(job, latest, Snapshots.unchanged(job, latest));
    }
  }

  /** Supplies the file. It names the old schema, so no later snapshot inherits it. */
  public static void lift(Job job) throws IOException {
    Statistics none = new Statistics(job.oldSnapshotId, job.oldSchemaId, null, null);
    Path path = new Path(job.table.location(), "statistics/" + file(job));
    if (!job.table.fileIO().tryToWriteAtomic(path, none.toJson())
        && !job.table.fileIO().exists(path)) {
      throw new IOException("Cannot create " + path);
    }
  }

  /** All the files of its own that the snapshot after an anchor has. */
  public static List<String> lists(Snapshot barrier) {
    return Arrays.asList(barrier.baseManifestList(), barrier.deltaManifestList());
  }

  /** The files of a job that is undone which its snapshot needs, if that has landed. */
  public static Predicate<String> needs(Job job) throws IOException {
    SnapshotManager snapshots = job.table.snapshotManager();
    Snapshot own = find(job);
    if (own != null) {
      return lists(own)::contains;
    }
    // It may have expired, and live on in a tag.
    Long earliest = snapshots.earliestSnapshotId();
    boolean unknown =
        job.change != Change.ROWS
            && job.intent() != null
            && earliest != null
            && earliest > job.anchorId() + 1;
    return name -> unknown && name.startsWith("manifest-list-");
  }
}
