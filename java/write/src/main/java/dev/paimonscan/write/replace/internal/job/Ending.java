package dev.paimonscan.write.replace.internal.job;

import dev.paimonscan.write.replace.internal.catalogs.Host;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import dev.paimonscan.write.replace.internal.snapshots.Barrier;
import dev.paimonscan.write.replace.internal.snapshots.Snapshots;
import dev.paimonscan.write.replace.internal.snapshots.Tags;
import java.io.IOException;
import org.apache.paimon.Snapshot;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Ends a job from wherever it stands: forward once it is past its commit point, and otherwise back.
 * The caller holds the catalog's lock.
 */
public final class Ending {
  private final Host host;
  private final Job job;
  private final SnapshotManager snapshots;

  public Ending(Host host, Job job) {
    this.host = host;
    this.job = job;
    snapshots = job.table.snapshotManager();
  }

  /** Returns whether the job was published. */
  public boolean settle() throws Exception {
    job.close();
    if (job.intent() != null && !isPastCommitPoint()) {
      forestall();
    }
    return settleStopped();
  }

  /** The same for the publisher itself, once it has lost a race and has no write under way. */
  public boolean settleStopped() throws Exception {
    job.close();
    if (isPastCommitPoint() && complete()) {
      return true;
    }
    if (!isPinStored()) {
      // First, since a pin that landed under another schema id keeps the table from loading.
      Tags.remove(job, Pin.newTag(job.id));
    }
    host.undo(job);
    Tags.remove(job, Pin.newTag(job.id));
    job.createdFiles().delete(Barrier.needs(job).negate());
    job.forget();
    return false;
  }

  /**
   * Undoes a job that has made nothing but its staged files, which needs no lock. A publisher makes
   * its tag first, and then looks whether the job is still open.
   */
  public boolean discardIfOnlyStaged() throws Exception {
    job.close();
    if (job.intent() != null
        || job.table.tagManager().tagExists(Pin.newTag(job.id))
        || host.hasPrepared(job)) {
      return false;
    }
    job.createdFiles().delete(name -> true);
    job.forget();
    return true;
  }

  /** Returns false if a commit has overtaken the job meanwhile, and it must be settled. */
  public boolean complete() throws Exception {
    if (job.change != Change.ROWS && !new Fold(host, job).run()) {
      return false;
    }
    MarkFiles.leave(job);
    host.finish(job);
    job.forget();
    return true;
  }

  public boolean isPastCommitPoint() throws IOException {
    return job.change == Change.ROWS
        ? job.hasOverwritten()
        : isPinStored() && !host.isOvertaken(job);
  }

  private boolean isPinStored() {
    if (job.change == Change.ROWS || !job.schemas.schemaExists(job.schema.id())) {
      return false;
    }
    TableSchema stored = job.schemas.schema(job.schema.id());
    return job.isPinnedBy(stored.options())
        && Pin.isToNewRows(stored.options())
        && stored.fields().equals(job.schema.fields());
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
