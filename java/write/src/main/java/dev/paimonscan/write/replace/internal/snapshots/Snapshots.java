package dev.paimonscan.write.replace.internal.snapshots;

import dev.paimonscan.write.replace.internal.files.Json;
import dev.paimonscan.write.replace.internal.job.Change;
import dev.paimonscan.write.replace.internal.job.Handles;
import dev.paimonscan.write.replace.internal.job.Job;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.manifest.FileEntry;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.paimon.table.FileStoreTable;

/** Writes the manifests of the snapshots that a replace commits, and makes those snapshots. */
public final class Snapshots {
  /** The commit identifiers by which a recovery tells how far the fold came. */
  public static final long BARRIER = 0;

  public static final long OVERWRITE = 1;
  public static final long LAST = 2;

  private Snapshots() {}

  /** A snapshot, with the entries of its delta. */
  public static final class Step {
    public final Snapshot snapshot;
    public final List<ManifestEntry> delta;

    Step(ObjectNode snapshot, List<ManifestEntry> delta) {
      this.snapshot = Snapshot.fromJson(snapshot.toString());
      this.delta = delta;
    }
  }

  /**
   * What the private branch holds, as a snapshot for a tag. Its id is 0, because Paimon's expiry
   * spares the files of the nearest earlier tag alone, and this one must never be that.
   */
  public static Step staged(Job job, FileStoreTable branch) {
    Snapshot latest = branch.snapshotManager().latestSnapshot();
    List<ManifestEntry> files = live(branch, latest);
    ObjectNode json = latest == null ? blank() : Json.object(latest.toJson());
    json.remove("statistics");
    stamp(json, null, job.name(), 0, "OVERWRITE").put("id", 0).put("schemaId", job.schema.id());
    json.put("baseManifestList", PaimonLine.writeList(branch, write(branch, files)));
    json.put("deltaManifestList", PaimonLine.writeList(branch, Collections.emptyList()));
    json.put("totalRecordCount", ManifestEntry.recordCount(files));
    return new Step(json, files);
  }

  /**
   * The snapshot after {@code latest} that deletes the old files. Unless the layout changes, it
   * adds the staged ones too. With a new definition, no commit can follow it.
   */
  public static Step overwrite(Job job, Snapshot latest, Snapshot staged, long schemaId) {
    FileStoreTable old = Handles.asOld(job, job.recordingIo());
    boolean adds = job.change != Change.LAYOUT;
    List<ManifestEntry> wanted = adds ? live(Handles.asNew(job), staged) : Collections.emptyList();
    List<ManifestEntry> present = live(old, latest);
    // A stale writer may have come between an earlier overwrite and the last snapshot.
    Set<FileEntry.Identifier> wantedFiles = identifiers(wanted);
    Set<FileEntry.Identifier> presentFiles = identifiers(present);
    List<ManifestEntry> delta = new ArrayList<>();
    for (ManifestEntry entry : present) {
      if (!wantedFiles.contains(entry.identifier())) {
        delta.add(PaimonLine.entry(FileKind.DELETE, entry));
      }
    }
    for (ManifestEntry entry : wanted) {
      if (!presentFiles.contains(entry.identifier())) {
        delta.add(entry);
      }
    }
    ObjectNode json = adds ? Json.object(staged.toJson()) : blank();
    json.put("schemaId", adds ? schemaId : job.oldSchemaId);
    if (job.change != Change.ROWS) {
      json.put("statistics", Barrier.file(job));
    }
    stamp(json, latest, job.name(), OVERWRITE, "OVERWRITE");
    json.put("baseManifestList", PaimonLine.writeList(old, manifests(old, latest)));
    json.put("deltaManifestList", PaimonLine.writeList(old, write(old, delta)));
    json.put(
        "deltaRecordCount", ManifestEntry.recordCount(wanted) - ManifestEntry.recordCount(present));
    return new Step(json, delta);
  }

  /**
   * The snapshot that lists the staged files alone, so that no scan meets an old entry under the
   * new key. It shares its lists with the tag, which readers may be in the middle of.
   */
  public static Step last(Job job, Snapshot latest, Snapshot staged, long schemaId) {
    ObjectNode json = Json.object(staged.toJson()).put("schemaId", schemaId);
    // No compaction, since a writer in conflict may have a REST server roll one back.
    stamp(json, latest, job.name(), LAST, "OVERWRITE");
    if (job.change != Change.LAYOUT) {
      return new Step(json, Collections.emptyList());
    }
    json.put("baseManifestList", staged.deltaManifestList());
    json.put("deltaManifestList", staged.baseManifestList());
    json.put("deltaRecordCount", staged.totalRecordCount());
    return new Step(json, live(Handles.asNew(job), staged));
  }

  /** The rows of the {@link #last} snapshot once more, under a later schema. */
  public static Step sealed(Snapshot latest, Snapshot staged, long schemaId) {
    ObjectNode json = Json.object(staged.toJson()).put("schemaId", schemaId);
    return new Step(stampAsNobodys(json, latest), Collections.emptyList());
  }

  public static Snapshot underSchema(Snapshot snapshot, long schemaId) {
    return Snapshot.fromJson(Json.object(snapshot.toJson()).put("schemaId", schemaId).toString());
  }

  /** A snapshot after {@code latest} that changes nothing, and stays when the job is undone. */
  public static Step unchanged(Job job, Snapshot latest) {
    ObjectNode json = sameRows(job, job.table.fileIO(), latest);
    if (latest != null && Barrier.isOn(latest)) {
      json.remove("statistics");
    }
    return new Step(stampAsNobodys(json, latest), Collections.emptyList());
  }

  /** The job's claim to the id after its anchor. If it is barred, no commit can follow it. */
  public static Step barrier(Job job, Snapshot anchor, boolean barred) {
    ObjectNode json = sameRows(job, job.recordingIo(), anchor);
    if (barred) {
      json.put("statistics", Barrier.file(job));
    }
    return new Step(stamp(json, anchor, job.name(), BARRIER, "COMPACT"), Collections.emptyList());
  }

  private static ObjectNode sameRows(Job job, FileIO io, Snapshot latest) {
    FileStoreTable old = Handles.asOld(job, io);
    ObjectNode json = latest == null ? blank() : Json.object(latest.toJson());
    json.put("schemaId", job.oldSchemaId);
    json.put("baseManifestList", PaimonLine.writeList(old, manifests(old, latest)));
    json.put("deltaManifestList", PaimonLine.writeList(old, Collections.emptyList()));
    return json;
  }

  public static List<ManifestEntry> live(FileStoreTable table, Snapshot snapshot) {
    return snapshot == null
        ? Collections.emptyList()
        : table.store().newScan().withSnapshot(snapshot).plan().files();
  }

  private static List<ManifestFileMeta> manifests(FileStoreTable table, Snapshot snapshot) {
    return snapshot == null
        ? Collections.emptyList()
        : table.store().manifestListFactory().create().readDataManifests(snapshot);
  }

  private static List<ManifestFileMeta> write(FileStoreTable table, List<ManifestEntry> entries) {
    return table.store().manifestFileFactory().create().write(entries);
  }

  private static Set<FileEntry.Identifier> identifiers(List<ManifestEntry> entries) {
    Set<FileEntry.Identifier> identifiers = new HashSet<>();
    entries.forEach(entry -> identifiers.add(entry.identifier()));
    return identifiers;
  }

  private static ObjectNode blank() {
    ObjectNode json = Json.object().put("version", 3).put("totalRecordCount", 0);
    json.putObject("logOffsets");
    return json;
  }

  /** No job takes such a snapshot for its own. */
  private static ObjectNode stampAsNobodys(ObjectNode json, Snapshot latest) {
    return stamp(json, latest, "paimon-scan-" + UUID.randomUUID(), Long.MAX_VALUE, "COMPACT");
  }

  /** Makes a copy of some snapshot the successor of {@code latest}, with an empty delta. */
  private static ObjectNode stamp(
      ObjectNode json, Snapshot latest, String user, long identifier, String kind) {
    json.remove("baseManifestListSize");
    json.remove("deltaManifestListSize");
    json.remove("changelogManifestList");
    json.remove("changelogManifestListSize");
    if (!kind.equals("OVERWRITE")) {
      json.remove("operation");
    }
    json.put("id", latest == null ? 1 : latest.id() + 1).put("uuid", UUID.randomUUID().toString());
    json.put("commitUser", user).put("commitIdentifier", identifier).put("commitKind", kind);
    json.put("timeMillis", System.currentTimeMillis());
    json.put("deltaRecordCount", 0).put("changelogRecordCount", 0);
    if (latest != null) {
      // Paimon counts on these never going back.
      ObjectNode before = Json.object(latest.toJson());
      for (String field : new String[] {"watermark", "nextRowId"}) {
        if (before.hasNonNull(field)
            && (!json.hasNonNull(field) || json.get(field).asLong() < before.get(field).asLong())) {
          json.set(field, before.get(field));
        }
      }
    }
    return json;
  }
}
