package dev.paimonscan.write.replace;

import dev.paimonscan.compat.OwnOptions;
import dev.paimonscan.write.replace.internal.catalogs.Host;
import dev.paimonscan.write.replace.internal.files.StagedFiles;
import dev.paimonscan.write.replace.internal.job.Change;
import dev.paimonscan.write.replace.internal.job.Ending;
import dev.paimonscan.write.replace.internal.job.Fold;
import dev.paimonscan.write.replace.internal.job.Handles;
import dev.paimonscan.write.replace.internal.job.Job;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.schemas.Definition;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import dev.paimonscan.write.replace.internal.schemas.Pins;
import dev.paimonscan.write.replace.internal.snapshots.RunningJobs;
import dev.paimonscan.write.replace.internal.snapshots.Snapshots;
import dev.paimonscan.write.replace.internal.snapshots.Tags;
import java.io.IOException;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;

/**
 * The replacement of a table by a new definition and new rows. {@link #stage} it, write to {@link
 * #table} with any Paimon writer, and {@link #publish}. Until then readers see the old table, and
 * closing aborts. It is not thread-safe.
 */
public final class StagedReplace implements AutoCloseable {
  private final Catalog catalog;
  private final Host host;
  private final Job job;
  private final FileStoreTable staged;
  private boolean lost;
  private boolean ended;

  private StagedReplace(Catalog catalog, Host host, Job job) {
    this.catalog = catalog;
    this.host = host;
    this.job = job;
    staged = Handles.staged(job);
  }

  /**
   * Validates the definition, and makes a private place for its rows.
   *
   * @throws UnsupportedOperationException if this replace cannot be made safe
   */
  public static StagedReplace stage(Catalog catalog, Identifier identifier, Schema definition)
      throws Catalog.TableNotExistException, IOException {
    return stage(catalog, identifier, definition, definition);
  }

  /** {@code completed} is taken in place of {@code stated}, unless that is the table's own. */
  private static StagedReplace stage(
      Catalog catalog, Identifier identifier, Schema stated, Schema completed)
      throws Catalog.TableNotExistException, IOException {
    StagedReplace replace;
    try {
      replace = plan(catalog, identifier, stated, completed);
    } catch (UnsupportedOperationException refusal) {
      throw new UnsupportedOperationException(
          "Cannot replace " + identifier.getFullName() + " safely: " + refusal.getMessage(),
          refusal);
    }
    try {
      replace.job.begin();
      replace.host.validate(replace.job);
      return replace;
    } catch (Exception | LinkageError failure) {
      replace.abortAfter(failure);
      throw Recovery.failure("Cannot stage the replacement of", identifier, failure);
    }
  }

  /**
   * The same, with the options that our catalogs add to a new table. Some of them need a writer
   * with an {@code IOManager}. They are left out if they alone would make a new definition, or have
   * the replace refused.
   */
  public static StagedReplace stageAsCreated(
      Catalog catalog, Identifier identifier, Schema definition)
      throws Catalog.TableNotExistException, IOException {
    try {
      return stage(catalog, identifier, definition, Definition.completed(catalog, definition));
    } catch (UnsupportedOperationException refusal) {
      return stage(catalog, identifier, definition);
    }
  }

  private static StagedReplace plan(
      Catalog catalog, Identifier identifier, Schema definition, Schema completed)
      throws Catalog.TableNotExistException, IOException {
    Host host = Host.of(catalog, identifier);
    FileStoreTable table = Recovery.unpinned(host);
    if (!table.coreOptions().branch().equals("main")) {
      throw new UnsupportedOperationException("the table stores the option branch");
    }
    Snapshot snapshot = table.snapshotManager().latestSnapshot();
    TableSchema schema = PaimonLine.schemas(table).latest().get();
    if (Pin.job(schema.options()) != null) {
      throw new ConcurrentModificationException(
          "Another replace of " + identifier.getFullName() + " is being published");
    }
    TableSchema next = Definition.succeeding(table, schema, definition, catalog.options());
    if (completed != definition && Change.between(schema, next) != Change.ROWS) {
      next = Definition.succeeding(table, schema, completed, catalog.options());
    }
    Change change = Change.between(schema, next);
    if (change == Change.ROWS
        && snapshot != null
        && Pins.separate(PaimonLine.schemas(table), snapshot.schemaId(), schema.id())) {
      // Stock Paimon has rolled the rows back to those of an earlier definition.
      change = Change.DEFINITION;
    }
    host.checkSafe(table, change);
    refuseToOrphanBranches(table, change);
    if (change != Change.ROWS) {
      // The id between is that of the old definition with its pin.
      next = Definition.withId(next, schema.id() + 2);
    }
    Job job = Job.create(table, change, schema.id(), snapshot, next);
    Map<String, String> stated = Definition.withDefaults(definition, catalog.options());
    if (!OwnOptions.isOn(stated, RunningJobs.IGNORE, false) && job.fencesWriters()) {
      RunningJobs.refuse(job);
    }
    StagedReplace replace = new StagedReplace(catalog, host, job);
    // Some options are checked only now, such as the file format and the aggregates.
    replace.staged.store();
    return replace;
  }

  /**
   * The replace that this or another process has staged under that {@link #id}. It is empty once
   * the replace has ended, or the table is gone. Closing the result aborts, as closing the first
   * object does, so a process that hands a replace over leaves its own object unclosed.
   */
  public static Optional<StagedReplace> reopen(Catalog catalog, Identifier identifier, String id)
      throws IOException {
    if (!id.matches("[0-9a-f]{32}")) {
      throw new IllegalArgumentException("'" + id + "' is not the id of a replace");
    }
    Host host = Host.of(catalog, identifier);
    try {
      host.restoreName(Host.SILENCE);
      return Optional.ofNullable(Job.read(host.load(), id))
          .map(job -> new StagedReplace(catalog, host, job));
    } catch (Catalog.TableNotExistException dropped) {
      return Optional.empty();
    } catch (Exception failure) {
      throw Recovery.failure("Cannot reopen the replace of", identifier, failure);
    }
  }

  /** The name under which {@link #reopen} finds this replace. */
  public String id() {
    return job.id;
  }

  /** The new table, empty at first. It is serializable, and commits to it stay private. */
  public FileStoreTable table() {
    return staged;
  }

  /**
   * Makes the staged table the real one. If it throws, the old table is unchanged, unless the
   * message says that the new one is published.
   *
   * @throws ConcurrentModificationException if the table was changed since {@link #stage}
   */
  public void publish() throws IOException {
    if (ended) {
      throw new IllegalStateException("This replace is already published or aborted");
    }
    try {
      checkOpen();
      Snapshots.Step rows = Snapshots.staged(job, staged);
      refuseToOutrankLaterWrites(rows);
      Optional<String> missing = StagedFiles.findMissing(staged, rows);
      if (missing.isPresent()) {
        throw host.conflict(
            "its staged file " + missing.get() + " was deleted, as by the orphan-file cleaner");
      }
      host.validate(job);
      host.exclusively(job.table, Host.SILENCE, () -> publish(rows.snapshot));
      ended = true;
    } catch (Exception | LinkageError failure) {
      if (!abortAfter(failure)) {
        throw Recovery.failure(describeFailure(), host.identifier, failure);
      }
    } finally {
      Host.invalidate(catalog, host.identifier);
    }
  }

  private Void publish(Snapshot rows) throws Exception {
    checkUnchanged();
    boolean won;
    if (job.change == Change.ROWS) {
      Snapshots.Step overwrite = Snapshots.overwrite(job, job.oldSnapshot, rows, job.schema.id());
      Fold.sweep(job, Collections.singletonList(overwrite.snapshot));
      job.intend(overwrite.snapshot);
      checkOpen();
      won = host.commit(job, job.oldSnapshot, overwrite);
      if (!won && !job.table.snapshotManager().snapshotExists(overwrite.snapshot.id())) {
        // With the winner's snapshot gone, an ending could not tell who won.
        job.forget();
        ended = true;
      }
    } else {
      Tags.create(job, Pin.newTag(job.id), rows);
      checkOpen();
      host.prepare(job);
      job.intend(rows);
      checkOpen();
      won = host.pin(job);
    }
    if (!won || !new Ending(host, job).complete()) {
      lost = true;
      throw host.conflict("another change came first");
    }
    return null;
  }

  /**
   * Deletes all that was staged. After the commit point it deletes nothing, and completes the
   * replace. It can be repeated.
   */
  public void abort() throws IOException {
    try {
      end();
    } catch (Exception failure) {
      throw Recovery.failure("Cannot clean up after the replace of", host.identifier, failure);
    }
  }

  /** Aborts, unless the replace was published. */
  @Override
  public void close() throws IOException {
    abort();
  }

  /** Returns whether this call found the replace published. */
  private boolean end() throws Exception {
    if (ended) {
      return false;
    }
    try {
      Ending ending = new Ending(host, job);
      boolean published;
      try {
        published =
            host.exclusively(
                job.table, Host.SILENCE, lost ? ending::settleStopped : ending::settle);
      } catch (Exception | LinkageError failure) {
        // It may be the lock that failed, and the job's own files need none.
        if (!ending.discardIfOnlyStaged()) {
          throw failure;
        }
        published = false;
      }
      ended = true;
      return published;
    } finally {
      Host.invalidate(catalog, host.identifier);
    }
  }

  private boolean abortAfter(Throwable failure) {
    try {
      return end();
    } catch (Exception | LinkageError also) {
      failure.addSuppressed(also);
      return false;
    }
  }

  private String describeFailure() {
    if (ended) {
      return "Nothing was changed, because of a failure in replacing";
    }
    try {
      return new Ending(host, job).isPastCommitPoint()
          ? "The new table is published, but takes no writes until recover is run on"
          : "The new table is not published. Run recover to clean up after the replace of";
    } catch (IOException | RuntimeException unknown) {
      return "The outcome is unknown until recover is run on";
    }
  }

  private void checkOpen() throws IOException {
    if (!job.isOpen()) {
      throw host.conflict("its staged files were removed, by recover or with the table");
    }
  }

  private void checkUnchanged() throws Exception {
    FileStoreTable now = host.load();
    if (!now.location().equals(job.table.location())) {
      throw host.conflict("it has moved to " + now.location());
    }
    if (PaimonLine.schemas(now).latest().get().id() != job.oldSchemaId) {
      throw host.conflict("it was altered meanwhile");
    }
    if (!Objects.equals(now.snapshotManager().latestSnapshot(), job.oldSnapshot)) {
      throw host.conflict("it was written to meanwhile");
    }
    if (PaimonLine.schemas(staged).latest().get().id() != job.schema.id()) {
      throw host.conflict("a writer has altered the staged definition");
    }
    refuseToOrphanBranches(now, job.change);
  }

  /** Some tables order rows by the id of their snapshot, and the private branch counts from 1. */
  private void refuseToOutrankLaterWrites(Snapshots.Step rows) {
    Options options = Options.fromMap(job.schema.options());
    for (String key : new String[] {"sequence.snapshot-ordering", "row-tracking.enabled"}) {
      if (options.getBoolean(key, false)
          && rows.delta.stream()
              .anyMatch(entry -> entry.file().maxSequenceNumber() > job.oldSnapshotId + 1)) {
        throw new UnsupportedOperationException(
            String.format(
                "Cannot replace %s safely: under %s, rows that were staged in several commits"
                    + " would count as newer than later writes. Stage them in one commit",
                host.identifier.getFullName(), key));
      }
    }
  }

  private static void refuseToOrphanBranches(FileStoreTable table, Change change)
      throws IOException {
    List<String> branches = Job.usersBranches(table);
    if (change == Change.LAYOUT && !branches.isEmpty()) {
      throw new UnsupportedOperationException(
          "new partitioning ends its history, which the branches " + branches + " rest on");
    }
  }
}
