package dev.paimonscan.write.replace;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.catalog.SnapshotCommit;
import org.apache.paimon.manifest.PartitionEntry;
import org.apache.paimon.partition.PartitionStatistics;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Instant;
import org.apache.paimon.utils.SnapshotManager;

/**
 * A REST server owns the schema, and truncates the table when it replaces it. So the old definition
 * is first pinned to the old rows, which hides that. No call has a precondition: each result is
 * checked afterwards.
 */
final class RestHost extends Host {
  /** Whoever creates this tag may pin. */
  private static final String TURN = Job.PREFIX + "turn";

  /** How the commit user of the server's truncate begins. */
  private static final String TRUNCATOR = "replace-table-";

  RestHost(Catalog catalog, Identifier identifier) {
    super(catalog, identifier);
  }

  @Override
  int schemaSteps() {
    return 2;
  }

  @Override
  void checkSafe(FileStoreTable table, Change change) {
    if (change == Change.ROWS) {
      return;
    }
    if (change == Change.LAYOUT) {
      throw new UnsupportedOperationException(
          "a REST catalog can change partitioning or file paths only by dropping the table first");
    }
    if (table.catalogEnvironment().catalogLoader() == null) {
      throw new UnsupportedOperationException(
          "it is external, so the REST catalog does not manage its snapshots");
    }
    Definition.refuseRedirects(table.options(), "the table");
  }

  @Override
  <T> T exclusively(FileStoreTable table, Duration idle, Callable<T> work) throws Exception {
    return work.call();
  }

  @Override
  boolean commit(Job job, Snapshot latest, Snapshots.Step step) throws Exception {
    List<PartitionStatistics> statistics = new ArrayList<>();
    for (PartitionEntry partition : PartitionEntry.merge(step.delta)) {
      statistics.add(partition.toPartitionStatistics(job.table.store().partitionComputer()));
    }
    try (SnapshotCommit commit =
        job.table.catalogEnvironment().snapshotCommit(job.table.snapshotManager())) {
      return commit.commit(
          latest == null ? null : latest.uuid(), step.snapshot, "main", statistics);
    }
  }

  @Override
  void prepare(Job job) throws Exception {
    SnapshotManager snapshots = job.table.snapshotManager();
    // A tag needs a snapshot.
    if (job.oldSnapshotId == 0 && !commit(job, null, Snapshots.unchanged(job, null))) {
      throw conflict("it was written to meanwhile");
    }
    Snapshot old = snapshots.snapshot(tagged(job));
    Tags.create(job, Pin.oldTag(job.id), old);
    try {
      catalog.createTag(identifier, TURN, old.id(), null, false);
    } catch (Catalog.TagAlreadyExistException taken) {
      throw conflict("another replace is being published. If that one has died, run recover");
    }
    Map<String, String> before = load().options();
    if (latestSchemaId(job) != job.oldSchemaId) {
      throw conflict("it was altered meanwhile");
    }
    alter(before, Pin.toOldRows(before, job.id, job.oldSnapshotId));
    if (latestSchemaId(job) != job.oldSchemaId + 1 || !job.isLatestSnapshot(old.id())) {
      throw conflict("it was altered or written to meanwhile");
    }
  }

  @Override
  boolean pin(Job job) throws Exception {
    if (!job.isLatestSnapshot(tagged(job))) {
      return false;
    }
    try {
      catalog.replaceTable(identifier, job.pinnedSchema().toSchema(), false);
    } catch (RuntimeException failure) {
      if (latestSchemaId(job) <= job.schema.id()) {
        throw failure;
      }
      // Two schemas have landed, and the check below tells whether ours was the first.
    }
    return new Ending(this, job).isPastCommitPoint();
  }

  @Override
  void forestallPin(Job job) {
    // Nothing can. Recovery waits for the publisher's silence instead.
  }

  @Override
  void undo(Job job) throws Exception {
    if (job.isPinnedBy(latestOptions(job))) {
      takeBackMislanded(job);
      SnapshotManager snapshots = job.table.snapshotManager();
      long stored = snapshots.latestSnapshotFromFileSystem().id();
      long kept = stored;
      while (kept > tagged(job) && snapshots.snapshot(kept).commitUser().startsWith(TRUNCATOR)) {
        kept--;
      }
      if (kept < stored) {
        catalog.rollbackTo(identifier, Instant.snapshot(kept), stored);
      }
      Map<String, String> options = latestOptions(job);
      alter(options, Pin.restored(options, job.schemas.schema(job.oldSchemaId).options()));
      retireOldTag(job);
    } else if (wasPinned(job)) {
      retireOldTag(job);
    } else {
      Tags.remove(job, Pin.oldTag(job.id));
    }
    endTurn(job);
  }

  @Override
  void unpin(Job job) throws Exception {
    Map<String, String> options = load().options();
    if (job.isPinnedBy(options)) {
      alter(options, Pin.restored(options, job.schema.options()));
    }
  }

  @Override
  void finish(Job job) throws Exception {
    retireOldTag(job);
    endTurn(job);
  }

  /**
   * The new definition may have landed after an ALTER, under another id than its files carry. The
   * altered one is then put back over it, since not every server can roll a schema back.
   */
  private void takeBackMislanded(Job job) throws Exception {
    long id = latestSchemaId(job);
    if (!Pin.isToNewRows(job.schemas.schema(id).options())) {
      return;
    }
    while (Pin.isToNewRows(job.schemas.schema(id).options())) {
      id--;
    }
    // The fence would stop the server's own truncate.
    catalog.alterTable(identifier, SchemaChange.removeOption("commit.callbacks"), false);
    catalog.replaceTable(identifier, job.schemas.schema(id).toSchema(), false);
  }

  private static Map<String, String> latestOptions(Job job) {
    return job.schemas.latest().get().options();
  }

  private boolean wasPinned(Job job) {
    long id = job.oldSchemaId + 1;
    return job.schemas.schemaExists(id) && job.isPinnedBy(job.schemas.schema(id).options());
  }

  private void retireOldTag(Job job) throws Exception {
    String name = Pin.oldTag(job.id);
    if (job.table.tagManager().tagExists(name)) {
      Tags.retire(job, name, job.table.tagManager().getOrThrow(name).trimToSnapshot());
    }
  }

  /**
   * The turn's tag does not say whose it is. But a job makes its own old tag before it asks for the
   * turn, and removes or retires that before it comes here, so the last one out ends the turn.
   */
  private void endTurn(Job job) throws Exception {
    for (String id : Job.ids(job.table)) {
      if (!id.equals(job.id)
          && job.table
              .tagManager()
              .get(Pin.oldTag(id))
              .filter(tag -> tag.getTagTimeRetained() == null)
              .isPresent()) {
        return;
      }
    }
    if (job.table.tagManager().tagExists(TURN)) {
      try {
        catalog.deleteTag(identifier, TURN);
      } catch (Catalog.TagNotExistException endedMeanwhile) {
        return;
      }
    }
  }

  private static long tagged(Job job) {
    return Math.max(job.oldSnapshotId, 1);
  }

  /** From storage, since a pinned table is served with the id of its tag's schema. */
  private static long latestSchemaId(Job job) {
    return job.schemas.latest().get().id();
  }

  private void alter(Map<String, String> options, Map<String, String> wanted) throws Exception {
    List<SchemaChange> changes = new ArrayList<>();
    for (String key : Pin.KEYS) {
      String value = wanted.get(key);
      if (!Objects.equals(value, options.get(key))) {
        changes.add(
            value == null ? SchemaChange.removeOption(key) : SchemaChange.setOption(key, value));
      }
    }
    catalog.alterTable(identifier, changes, false);
  }
}
