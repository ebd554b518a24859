package dev.paimonscan.write.replace.internal.catalogs;

import dev.paimonscan.write.replace.internal.job.Change;
import dev.paimonscan.write.replace.internal.job.Ending;
import dev.paimonscan.write.replace.internal.job.Job;
import dev.paimonscan.write.replace.internal.schemas.Definition;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import dev.paimonscan.write.replace.internal.snapshots.Barrier;
import dev.paimonscan.write.replace.internal.snapshots.Snapshots;
import dev.paimonscan.write.replace.internal.snapshots.Tags;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Instant;
import org.apache.paimon.utils.SnapshotManager;

/**
 * A REST server owns the schema, and truncates the table when it replaces it. So the old definition
 * is first pinned to the old rows, which hides that. No call has a precondition: each result is
 * checked afterwards. The truncate is a commit, so no barrier can stand until it is done, and the
 * replace is taken back if another commit has used that moment.
 */
public final class RestHost extends RestRowsHost {
  /** Whoever creates this tag may pin. */
  private static final String TURN = Job.PREFIX + "turn";

  /** How the commit user of the server's truncate begins. */
  private static final String TRUNCATOR = "replace-table-";

  public RestHost(Catalog catalog, Identifier identifier) {
    super(catalog, identifier);
  }

  @Override
  public void checkSafe(FileStoreTable table, Change change) {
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
  public void prepare(Job job) throws Exception {
    SnapshotManager snapshots = job.table.snapshotManager();
    if (!anchor(job)) {
      throw conflict("it was written to meanwhile");
    }
    Snapshot old = snapshots.snapshot(job.anchorId());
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
    alter(before, Pin.toOldTag(before, job));
    if (latestSchemaId(job) != job.oldSchemaId + 1) {
      throw conflict("it was altered meanwhile");
    }
  }

  @Override
  public boolean pin(Job job) throws Exception {
    // A handle of ours that looked for the pin just too early now has to look again.
    Snapshot anchor = job.table.snapshotManager().snapshot(job.anchorId());
    if (!commit(job, anchor, Snapshots.barrier(job, anchor, false))) {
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
  public void forestallPin(Job job) throws Exception {
    // Nothing can stop the call itself. Recovery waits for the publisher's silence instead.
    if (job.hasBarrier()) {
      Barrier.forestall(this, job);
    }
  }

  /** Only the truncate, which leaves no row, may lie between the job's own snapshots. */
  @Override
  public boolean isOvertaken(Job job) throws IOException {
    if (!job.hasBarrier()) {
      return false;
    }
    // Taking back ends in a rollback, which removes the evidence below.
    for (long id = job.schema.id() + 1; job.schemas.schemaExists(id); id++) {
      Map<String, String> options = job.schemas.schema(id).options();
      if (!job.isPinnedBy(options)) {
        return false;
      }
      if (!Pin.isToNewRows(options)) {
        return true;
      }
    }
    for (long id = job.anchorId() + 2; ; id++) {
      Snapshot next = job.snapshotOrNull(id);
      if (next == null || next.commitUser().equals(job.name())) {
        return false;
      }
      if (next.totalRecordCount() != 0) {
        return true;
      }
    }
  }

  @Override
  public void undo(Job job) throws Exception {
    if (job.isPinnedBy(latestOptions(job))) {
      takeBackDefinition(job);
      takeBackTruncates(job);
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
  public void unpin(Job job) throws Exception {
    Map<String, String> options = load().options();
    if (job.isPinnedBy(options)) {
      alter(options, Pin.restored(options, job.schema.options()));
    }
  }

  @Override
  public void finish(Job job) throws Exception {
    retireOldTag(job);
    endTurn(job);
  }

  /**
   * The new definition may have been overtaken, or have landed after an ALTER, under another id
   * than its files carry. The old one is put back over it, since not every server can roll a schema
   * back.
   */
  private void takeBackDefinition(Job job) throws Exception {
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

  /** A rollback, since the expiry of a truncate would delete the old files. */
  private void takeBackTruncates(Job job) throws Exception {
    SnapshotManager snapshots = job.table.snapshotManager();
    LateCommits late = new LateCommits(job);
    long stored = snapshots.latestSnapshotFromFileSystem().id();
    long kept = stored;
    for (long id = job.anchorId() + 1; id <= stored; id++) {
      Snapshot snapshot = job.snapshotOrNull(id);
      if (snapshot != null && snapshot.commitUser().startsWith(TRUNCATOR)) {
        kept = Math.min(kept, id - 1);
      } else if (snapshot != null && id > kept) {
        late.note(snapshot);
      }
    }
    if (kept < stored) {
      catalog.rollbackTo(identifier, Instant.snapshot(kept), stored);
    }
    late.commitAgain();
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
    for (String id : Job.ids(Job.inBranchFolder(job.table))) {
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
