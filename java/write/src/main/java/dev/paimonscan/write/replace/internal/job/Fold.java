package dev.paimonscan.write.replace.internal.job;

import dev.paimonscan.write.replace.internal.catalogs.Host;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import dev.paimonscan.write.replace.internal.snapshots.Barrier;
import dev.paimonscan.write.replace.internal.snapshots.Snapshots;
import dev.paimonscan.write.replace.internal.snapshots.Tags;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Makes the rows of a pinned table those of its main branch, and lifts the pin. Any number of
 * processes may do so at once, and from wherever another stopped.
 */
public final class Fold {
  private final Host host;
  private final Job job;
  private final SnapshotManager snapshots;

  Fold(Host host, Job job) {
    this.host = host;
    this.job = job;
    snapshots = job.table.snapshotManager();
  }

  /** Returns false, having committed nothing, if a commit has overtaken the job. */
  boolean run() throws Exception {
    if (!unpin()) {
      return false;
    }
    seal();
    return true;
  }

  private boolean unpin() throws Exception {
    boolean barred = false;
    while (true) {
      // In this order: a snapshot that was read before the pin was seen is no later writer's.
      Snapshot latest = snapshots.latestSnapshot();
      boolean pinned = job.isPinnedBy(job.schemas.latest().get().options());
      if (host.isOvertaken(job)) {
        return false;
      }
      // Somebody may have removed the pin by hand, and only the fold can end a barrier.
      barred |= latest != null && Barrier.file(job).equals(latest.statistics());
      if (!pinned && !barred) {
        return true;
      }
      List<Snapshot> own = own(latest);
      Snapshot newest = own.isEmpty() ? null : own.get(own.size() - 1);
      if (newest != null && newest.commitIdentifier() == Snapshots.LAST) {
        Tags.retire(job, Pin.newTag(job.id), Snapshots.underSchema(newest, job.schema.id()));
        sweep(job, own);
        if (job.change == Change.LAYOUT) {
          OldHistory.delete(job, newest);
        } else if (own.stream().anyMatch(Barrier::isOn)) {
          Barrier.lift(job);
        }
        host.unpin(job);
        return true;
      }
      Snapshot staged = job.intent();
      if (staged == null && !job.isPinnedBy(job.schemas.latest().get().options())) {
        // Another process has finished meanwhile.
        return true;
      } else if (staged == null) {
        throw new IOException("The files of the pinned replace " + job.name() + " are missing");
      }
      boolean overwritten =
          newest != null
              && newest.id() == latest.id()
              && newest.commitIdentifier() == Snapshots.OVERWRITE;
      Snapshots.Step step =
          overwritten
              ? Snapshots.last(job, latest, staged, host.schemaOfFold(job))
              : Snapshots.overwrite(job, latest, staged, host.schemaOfFold(job));
      host.commit(job, latest, step);
    }
  }

  /**
   * Ends on a snapshot and a tag that name a schema without the pin, so that a branch can start
   * there. Any other writer's snapshot does as well.
   */
  private void seal() throws Exception {
    Snapshot staged = job.intent();
    Snapshot latest = snapshots.latestSnapshot();
    if (staged == null || latest == null || !latest.commitUser().equals(job.name())) {
      return;
    }
    if (job.isPinnedBy(job.schemas.schema(latest.schemaId()).options())) {
      Snapshots.Step seal = Snapshots.sealed(latest, staged, job.schemas.latest().get().id());
      if (!host.commit(job, latest, seal)) {
        return;
      }
      latest = seal.snapshot;
    }
    Tags.retire(job, Pin.newTag(job.id), latest);
  }

  /** Deletes the job's files that none of its snapshots needs. The last one holds all its rows. */
  public static void sweep(Job job, List<Snapshot> own) throws IOException {
    FileStoreTable next = Handles.asNew(job);
    FileStoreTable old = Handles.asOld(job, job.table.fileIO());
    Set<String> needed = new HashSet<>();
    for (Snapshot snapshot : own) {
      if (snapshot.commitIdentifier() == Snapshots.BARRIER) {
        // By name, since a fold that stopped while it ended history may have deleted them.
        needed.addAll(Barrier.lists(snapshot));
        continue;
      }
      FileStoreTable table = snapshot.schemaId() >= job.schema.id() ? next : old;
      needed.addAll(
          table
              .store()
              .newSnapshotDeletion()
              .manifestSkippingSet(Collections.singletonList(snapshot)));
    }
    for (ManifestEntry entry : Snapshots.live(next, own.get(own.size() - 1))) {
      needed.add(entry.file().fileName());
      needed.addAll(entry.file().extraFiles());
    }
    // A blob's file may be named by rows alone.
    job.createdFiles().delete(name -> !needed.contains(name) && !name.contains(".blob"));
  }

  /** The snapshots that the job has committed and that still exist, oldest first. */
  private List<Snapshot> own(Snapshot latest) {
    List<Snapshot> own = new ArrayList<>();
    for (long id = job.oldSnapshotId + 1; latest != null && id <= latest.id(); id++) {
      if (id == latest.id() || snapshots.snapshotExists(id)) {
        Snapshot snapshot = id == latest.id() ? latest : snapshots.snapshot(id);
        if (snapshot.commitUser().equals(job.name())) {
          own.add(snapshot);
        }
      }
    }
    return own;
  }
}
