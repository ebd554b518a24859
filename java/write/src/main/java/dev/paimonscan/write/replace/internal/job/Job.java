package dev.paimonscan.write.replace.internal.job;

import dev.paimonscan.write.replace.RecordingFileIO;
import dev.paimonscan.write.replace.internal.files.CreatedFiles;
import dev.paimonscan.write.replace.internal.files.Json;
import dev.paimonscan.write.replace.internal.files.Storage;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.schemas.Definition;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.paimon.table.FileStoreTable;

/**
 * What one replace keeps on storage, in a private branch of the table.
 *
 * <p>A publisher records its intent and then looks whether the job is still open; whoever aborts
 * closes the job and then looks for an intent. So at least one of them sees the other.
 */
public final class Job {
  /** Starts the names of the branch, the tags, the commit user and the lock's agent. */
  public static final String PREFIX = "paimon-scan-replace-";

  /** Version 1 had no barrier, and pinned the old rows only on a REST catalog. */
  private static final int VERSION = 2;

  private static final String FOLDER_PREFIX = "branch-" + PREFIX;
  private static final String JOURNAL = "replace.json";
  private static final String OPEN = "open";
  private static final String INTENT = "intent.json";
  private static final String CREATED = "created";

  public final FileStoreTable table;
  public final SchemaManager schemas;
  public final String id;
  public final Change change;
  public final long oldSchemaId;

  /** 0 if the table had no snapshot. */
  public final long oldSnapshotId;

  /** That snapshot, since a rollback frees its id for another. Version 1 lacks it. */
  public final Snapshot oldSnapshot;

  /** The new definition, under the id that the staged files carry. */
  public final TableSchema schema;

  private final int version;
  private final FileIO io;
  private final Path folder;

  private Job(
      FileStoreTable table,
      String id,
      int version,
      Change change,
      long oldSchemaId,
      long oldSnapshotId,
      Snapshot oldSnapshot,
      TableSchema schema) {
    this.table = table;
    this.id = id;
    this.version = version;
    this.change = change;
    this.oldSchemaId = oldSchemaId;
    this.oldSnapshotId = oldSnapshotId;
    this.oldSnapshot = oldSnapshot;
    this.schema = schema;
    schemas = PaimonLine.schemas(table);
    io = table.fileIO();
    folder = folder(table.location(), id);
  }

  /** A job that is not on storage until {@link #begin}. */
  public static Job create(
      FileStoreTable table, Change change, long oldSchemaId, Snapshot old, TableSchema schema) {
    String id = UUID.randomUUID().toString().replace("-", "");
    return new Job(
        table, id, VERSION, change, oldSchemaId, old == null ? 0 : old.id(), old, schema);
  }

  /** The job, or {@code null} if its journal was not written yet or is deleted already. */
  public static Job read(FileStoreTable table, String id) throws IOException {
    Path path = journal(table.location(), id);
    String text = Storage.textOrNull(table.fileIO(), path);
    if (text == null) {
      return null;
    }
    ObjectNode journal = Json.journal(text, path, VERSION);
    return new Job(
        table,
        id,
        journal.get("version").asInt(),
        Change.valueOf(journal.get("change").asText()),
        journal.get("oldSchemaId").asLong(),
        journal.get("oldSnapshotId").asLong(),
        journal.has("oldSnapshot")
            ? Snapshot.fromJson(journal.get("oldSnapshot").toString())
            : null,
        TableSchema.fromJson(journal.get("schema").toString()));
  }

  /** The same, or {@code null} if it has recorded no intent. */
  public static Job readIfIntending(FileStoreTable table, String id) throws IOException {
    boolean intending = table.fileIO().exists(new Path(folder(table.location(), id), INTENT));
    return intending ? read(table, id) : null;
  }

  /** The jobs among the names {@link #inBranchFolder}. */
  public static List<String> ids(List<String> names) {
    List<String> ids = new ArrayList<>();
    for (String name : names) {
      if (name.startsWith(FOLDER_PREFIX)) {
        ids.add(name.substring(FOLDER_PREFIX.length()));
      }
    }
    return ids;
  }

  /** The branches that are no job's. */
  public static List<String> usersBranches(FileStoreTable table) throws IOException {
    List<String> branches = new ArrayList<>();
    for (String name : inBranchFolder(table)) {
      if (name.startsWith("branch-") && !name.startsWith(FOLDER_PREFIX)) {
        branches.add(name.substring("branch-".length()));
      }
    }
    return branches;
  }

  public static Path folder(Path location, String id) {
    return new Path(location, "branch/" + FOLDER_PREFIX + id);
  }

  public static Path journal(Path location, String id) {
    return new Path(folder(location, id), JOURNAL);
  }

  /** Whether the job has written nothing for this long. */
  public static boolean isIdle(FileStoreTable table, String id, Duration time) throws IOException {
    if (time.isZero()) {
      return true;
    }
    long since = System.currentTimeMillis() - time.toMillis();
    Path folder = folder(table.location(), id);
    for (Path path : new Path[] {folder, new Path(folder, "schema"), new Path(folder, CREATED)}) {
      for (FileStatus file : Storage.list(table.fileIO(), path)) {
        if (!file.isDir() && file.getModificationTime() > since) {
          return false;
        }
      }
    }
    return true;
  }

  public static boolean isBeforeIntent(FileIO io, Path location, String id) throws IOException {
    Path folder = folder(location, id);
    return io.exists(new Path(folder, JOURNAL)) && !io.exists(new Path(folder, INTENT));
  }

  public String name() {
    return PREFIX + id;
  }

  public boolean hasBarrier() {
    return version > 1 && change != Change.ROWS;
  }

  /** With the same definition and no key, a writer's commit means the same before and after. */
  public boolean fencesWriters() {
    return change != Change.ROWS || !schema.primaryKeys().isEmpty();
  }

  /**
   * The anchor is the snapshot that the old definition is pinned to. A pin shows the columns of its
   * snapshot, so a table that has none, or was altered since its last, gets one for this.
   */
  public long anchorId() {
    boolean fits = oldSnapshotId > 0 && (version == 1 || oldSnapshot.schemaId() == oldSchemaId);
    return fits ? oldSnapshotId : oldSnapshotId + 1;
  }

  public void begin() throws IOException {
    // The schema comes first: Paimon's tools take a branch without one for damage.
    write("schema/schema-" + schema.id(), Handles.withoutSideEffects(schema).toString());
    ObjectNode journal = Json.object().put("version", VERSION);
    journal.put("change", change.name());
    journal.put("oldSchemaId", oldSchemaId).put("oldSnapshotId", oldSnapshotId);
    if (oldSnapshot != null) {
      journal.set("oldSnapshot", Json.object(oldSnapshot.toJson()));
    }
    journal.set("schema", Json.object(schema.toString()));
    write(JOURNAL, journal.toString());
    write(OPEN, "");
  }

  /** Files that are made through it are on record, and it fails once the job is closed. */
  FileIO stagingIo() {
    return new RecordingFileIO(io, folder, new Path(folder, CREATED), new Path(folder, OPEN));
  }

  /** The same for a job that may be closed. */
  public FileIO recordingIo() {
    return new RecordingFileIO(io, folder, new Path(folder, CREATED), null);
  }

  CreatedFiles createdFiles() {
    return new CreatedFiles(io, new Path(folder, CREATED));
  }

  public boolean isOpen() throws IOException {
    return io.exists(new Path(folder, OPEN));
  }

  void close() throws IOException {
    Storage.delete(io, new Path(folder, OPEN));
  }

  /** Says that the commit point comes next, and which rows it publishes. */
  public void intend(Snapshot rows) throws IOException {
    write(INTENT, rows.toJson());
  }

  /** What {@link #intend} recorded, or {@code null}. */
  public Snapshot intent() throws IOException {
    String text = Storage.textOrNull(io, new Path(folder, INTENT));
    return text == null ? null : Snapshot.fromJson(text);
  }

  /** A snapshot of the main branch, past any cache. */
  public Snapshot snapshotOrNull(long snapshotId) throws IOException {
    String json = Storage.textOrNull(io, table.snapshotManager().snapshotPath(snapshotId));
    return json == null ? null : Snapshot.fromJson(json);
  }

  /** Whether a job that keeps the definition is past its commit point. */
  public boolean hasOverwritten() throws IOException {
    Long latest = table.snapshotManager().latestSnapshotId();
    if (intent() == null || latest == null || latest <= oldSnapshotId) {
      return false;
    }
    Snapshot next = snapshotOrNull(oldSnapshotId + 1);
    // Once that snapshot has expired nobody can tell. Keeping files is the harmless mistake.
    return next == null || next.commitUser().equals(name());
  }

  public boolean isPinnedBy(Map<String, String> options) {
    return id.equals(Pin.job(options));
  }

  /** The schema that is the commit point, once it is stored. */
  public TableSchema pinnedSchema() {
    return Definition.withId(schema, schema.id())
        .copy(Pin.toNewRows(schema.options(), id, oldSnapshotId));
  }

  /** Forgets the job. With the journal gone, no later recovery acts on half of the rest. */
  public void forget() throws IOException {
    Storage.delete(io, new Path(folder, JOURNAL));
    io.delete(folder, true);
  }

  public static List<String> inBranchFolder(FileStoreTable table) throws IOException {
    List<String> names = new ArrayList<>();
    for (FileStatus status : Storage.list(table.fileIO(), new Path(table.location(), "branch"))) {
      names.add(status.getPath().getName());
    }
    return names;
  }

  private void write(String name, String text) throws IOException {
    Storage.create(io, new Path(folder, name), text);
  }
}
