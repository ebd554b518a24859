package dev.paimonscan.write.replace.internal.job;

import dev.paimonscan.write.replace.internal.files.Storage;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.ExpireSnapshotsImpl;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SnapshotManager;

/** Deletes what came before a new layout, through the old definition, which alone can find it. */
final class OldHistory {
  private OldHistory() {}

  /** {@code first} is the first snapshot of the new layout. The one before it holds no file. */
  static void delete(Job job, Snapshot first) throws IOException {
    FileIO io = job.table.fileIO();
    FileStoreTable old = Handles.asOld(job, io);
    for (Map.Entry<Snapshot, List<String>> tags : old.tagManager().tags().entrySet()) {
      // Id 0 is the staged tag of another job, which will fail and remove it.
      if (tags.getKey().id() > 0 && tags.getKey().id() < first.id()) {
        tags.getValue().forEach(old::deleteTag);
      }
    }
    io.delete(new Path(old.location(), "consumer"), true);
    io.delete(new Path(old.location(), "changelog"), true);

    SnapshotManager snapshots = old.snapshotManager();
    long emptied = first.id() - 1;
    if (!snapshots.snapshotExists(emptied)) {
      return;
    }
    ((ExpireSnapshotsImpl) old.newExpireSnapshots())
        .expireUntil(Math.min(snapshots.earliestSnapshotId(), emptied), emptied);
    // Expiring that one too would have the old definition read the new manifests.
    Set<String> manifests =
        old.store()
            .newSnapshotDeletion()
            .manifestSkippingSet(Collections.singletonList(snapshots.snapshot(emptied)));
    Path folder = new Path(old.location(), "manifest");
    for (String name : manifests) {
      job.createdFiles().add(new Path(folder, name));
    }
    snapshots.commitEarliestHint(first.id());
    Storage.delete(io, snapshots.snapshotPath(emptied));
    job.createdFiles().delete(manifests::contains);
  }
}
