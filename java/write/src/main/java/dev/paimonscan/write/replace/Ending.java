package dev.paimonscan.write.replace;

import java.io.IOException;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Ends a job from wherever it stands: forward once it is past its commit point, and otherwise back.
 * The caller holds the catalog's lock.
 */
final class Ending {
  private final Host host;
  private final Job job;
  private final SnapshotManager snapshots;

  Ending(Host host, Job job) {
    this.host = host;
    this.job = job;
    snapshots = job.table.snapshotManager();
  }

  /** Returns whether the job was published. */
  boolean settle() throws Exception {
    job.close();
    if (job.intent() != null && !isPastCommitPoint()) {
      forestall();
    }
    if (isPastCommitPoint()) {
      complete();
      return true;
    }
    // First, since a pin that landed under another schema id keeps the table from loading.
    Tags.remove(job, Pin.newTag(job.id));
    host.undo(job);
    job.createdFiles().delete(name -> true);
    job.forget();
    return false;
  }

  void complete() throws Exception {
    if (job.change != Change.ROWS) {
      new Fold(host, job).run();
    }
    host.finish(job);
    job.forget();
  }

  boolean isPastCommitPoint() throws IOException {
    if (job.change != Change.ROWS) {
      if (!job.schemas.schemaExists(job.schema.id())) {
        return false;
      }
      TableSchema stored = job.schemas.schema(job.schema.id());
      return job.isPinnedBy(stored.options())
          && Pin.isToNewRows(stored.options())
          && stored.fields().equals(job.schema.fields());
    }
    Long latest = snapshots.latestSnapshotId();
    if (job.intent() == null || latest == null || latest <= job.oldSnapshotId) {
      return false;
    }
    Path path = snapshots.snapshotPath(job.oldSnapshotId + 1);
    String json = Job.textOrNull(job.table.fileIO(), path);
    // Once that snapshot has expired nobody can tell. Keeping files is the harmless mistake.
    return json == null || Snapshot.fromJson(json).commitUser().equals(job.name());
  }

  /** The publisher may be slow rather than dead, so take the id that it is about to take. */
  private void forestall() throws Exception {
    if (job.change != Change.ROWS) {
      host.forestallPin(job);
      return;
    }
    Snapshot latest = snapshots.latestSnapshot();
    if ((latest == null ? 0 : latest.id()) == job.oldSnapshotId) {
      host.commit(job, latest, Snapshots.unchanged(job, latest));
    }
  }
}
