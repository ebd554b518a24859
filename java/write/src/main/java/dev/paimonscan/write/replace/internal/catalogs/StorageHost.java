package dev.paimonscan.write.replace.internal.catalogs;

import dev.paimonscan.write.replace.internal.files.Storage;
import dev.paimonscan.write.replace.internal.job.Change;
import dev.paimonscan.write.replace.internal.job.Job;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.schemas.Definition;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import dev.paimonscan.write.replace.internal.snapshots.Barrier;
import dev.paimonscan.write.replace.internal.snapshots.Snapshots;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.operation.Lock;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SnapshotManager;

/** A catalog whose schemas and snapshots are the files on storage. */
public class StorageHost extends Host {
  public StorageHost(Catalog catalog, Identifier identifier) {
    super(catalog, identifier);
  }

  @Override
  public void checkSafe(FileStoreTable table, Change change) {
    String stated = catalog.options().get("lock.enabled");
    boolean waived = stated != null && stated.trim().equalsIgnoreCase("false");
    if (change != Change.ROWS
        && table.fileIO().isObjectStore()
        && !PaimonLine.hasLock(catalog)
        && !waived) {
      throw new UnsupportedOperationException(
          "on an object store, two writers could both create the next schema. Give the catalog a"
              + " lock (lock.type), or set lock.enabled=false if nothing else writes the table");
    }
  }

  @Override
  public <T> T exclusively(FileStoreTable table, Duration idle, Callable<T> work) throws Exception {
    try (Lock lock = PaimonLine.lock(table)) {
      return lock.runWithLock(work);
    }
  }

  @Override
  public final boolean commit(Job job, Snapshot latest, Snapshots.Step step) throws IOException {
    long id = step.snapshot.id();
    SnapshotManager snapshots = job.table.snapshotManager();
    Path path = snapshots.snapshotPath(id);
    if (!create(job.table.fileIO(), path, step.snapshot.toJson())) {
      return false;
    }
    if (snapshots.earliestSnapshotId() > id && snapshots.snapshotExists(id)) {
      // The id was free only because others had used it, and it had expired since.
      Storage.delete(job.table.fileIO(), path);
      return false;
    }
    snapshots.commitLatestHint(id);
    return true;
  }

  /** The old pin leads readers past the barrier, which no commit can pass. */
  @Override
  public boolean pin(Job job) throws Exception {
    TableSchema old = Definition.withId(job.schemas.schema(job.oldSchemaId), job.oldSchemaId + 1);
    if (!anchor(job)) {
      return false;
    }
    Snapshot anchor = job.table.snapshotManager().snapshot(job.anchorId());
    Snapshots.Step barrier = Snapshots.barrier(job, anchor, true);
    return store(job, old.copy(Pin.toAnchor(old.options(), job)))
        && commit(job, anchor, barrier)
        && store(job, job.pinnedSchema());
  }

  /** Takes the id of each step that the publisher could take next. */
  @Override
  public final void forestallPin(Job job) throws Exception {
    long first = job.oldSchemaId + 1;
    store(job, Definition.withId(job.schemas.schema(job.oldSchemaId), first));
    TableSchema stored = job.schemas.schema(first);
    if (job.hasBarrier() && job.isPinnedBy(stored.options())) {
      Barrier.forestall(this, job);
      if (Barrier.find(job) != null) {
        store(job, Definition.withId(stored, job.schema.id()));
      }
    }
  }

  @Override
  public final long schemaOfFold(Job job) {
    return job.schema.id() + 1;
  }

  @Override
  public void undo(Job job) throws Exception {
    Snapshot barrier = job.hasBarrier() ? Barrier.find(job) : null;
    if (barrier != null) {
      Barrier.lift(job);
      // So that planners meet no empty statistics. Any other writer's snapshot does as well.
      if (!job.table.snapshotManager().snapshotExists(barrier.id() + 1)) {
        commit(job, barrier, Snapshots.unchanged(job, barrier));
      }
    }
    unpin(job, job.schemas.schema(job.oldSchemaId));
  }

  @Override
  public final void unpin(Job job) throws IOException {
    unpin(job, job.schema);
  }

  private static void unpin(Job job, TableSchema definition) throws IOException {
    while (true) {
      TableSchema latest = job.schemas.latest().get();
      if (!job.isPinnedBy(latest.options())) {
        return;
      }
      TableSchema next = Definition.withId(latest, latest.id() + 1);
      store(job, next.copy(Pin.restored(next.options(), definition.options())));
    }
  }

  private static boolean store(Job job, TableSchema schema) throws IOException {
    Path path = job.schemas.toSchemaPath(schema.id());
    return create(job.table.fileIO(), path, schema.toString());
  }

  /** Whether this call made the file. A store that retried may deny having done so. */
  private static boolean create(FileIO io, Path path, String text) throws IOException {
    if (io.exists(path)) {
      return false;
    }
    return io.tryToWriteAtomic(path, text) || text.equals(io.readFileUtf8(path));
  }
}
