package dev.paimonscan.write.replace.internal.catalogs;

import dev.paimonscan.write.replace.internal.files.Storage;
import dev.paimonscan.write.replace.internal.job.Job;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.Snapshot;
import org.apache.paimon.Snapshot.CommitKind;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.source.ScanMode;

/**
 * The commits that landed on a REST server's truncate. Rolling that back removes them too, so they
 * are noted first, and committed again afterwards. Compactions are left out: they change no row.
 */
final class LateCommits {
  private final Job job;
  private final FileIO io;
  private final Path notes;

  LateCommits(Job job) {
    this.job = job;
    io = job.table.fileIO();
    notes = new Path(Job.folder(job.table.location(), job.id), "late");
  }

  void note(Snapshot snapshot) throws IOException {
    Path note = new Path(notes, snapshot.deltaManifestList());
    CommitKind kind = snapshot.commitKind();
    if ((kind == CommitKind.APPEND || kind == CommitKind.OVERWRITE) && !io.exists(note)) {
      Storage.create(io, note, snapshot.toJson());
    }
  }

  /** It can be repeated. */
  void commitAgain() throws Exception {
    TableSchema old = job.schemas.schema(job.oldSchemaId);
    Map<String, String> options = new HashMap<>(old.options());
    options.put("dynamic-partition-overwrite", "true");
    // No expiry, since the snapshots tell what was done already.
    options.put("write-only", "true");
    FileStoreTable table = job.table.copy(old.copy(options));
    for (Snapshot late : noted()) {
      ManifestCommittable files = files(table, late);
      if (!files.fileCommittables().isEmpty() && !isCommitted(late)) {
        try (TableCommitImpl commit = table.newCommit(late.commitUser())) {
          if (late.commitKind() == CommitKind.OVERWRITE) {
            commit.withOverwrite(Collections.emptyMap());
          }
          commit.commit(files);
        }
      }
    }
  }

  /** Oldest first. */
  private List<Snapshot> noted() throws IOException {
    List<Snapshot> noted = new ArrayList<>();
    for (FileStatus file : Storage.list(io, notes)) {
      if (!file.getPath().getName().startsWith(".")) {
        noted.add(Snapshot.fromJson(io.readFileUtf8(file.getPath())));
      }
    }
    noted.sort(Comparator.comparingLong(Snapshot::timeMillis).thenComparingLong(Snapshot::id));
    return noted;
  }

  private boolean isCommitted(Snapshot late) throws IOException {
    for (long id = job.table.snapshotManager().latestSnapshotId(); id > job.anchorId(); id--) {
      Snapshot snapshot = job.snapshotOrNull(id);
      if (snapshot != null
          && snapshot.commitUser().equals(late.commitUser())
          && snapshot.commitIdentifier() == late.commitIdentifier()
          && snapshot.commitKind() == late.commitKind()) {
        return true;
      }
    }
    return false;
  }

  private static ManifestCommittable files(FileStoreTable table, Snapshot late) {
    ManifestCommittable files = new ManifestCommittable(late.commitIdentifier(), late.watermark());
    List<DataFileMeta> none = Collections.emptyList();
    for (ScanMode mode : new ScanMode[] {ScanMode.DELTA, ScanMode.CHANGELOG}) {
      for (ManifestEntry entry :
          table.store().newScan().withSnapshot(late).withKind(mode).plan().files(FileKind.ADD)) {
        List<DataFileMeta> file = Collections.singletonList(entry.file());
        List<IndexFileMeta> keys = new ArrayList<>();
        if (mode == ScanMode.DELTA) {
          table
              .store()
              .newIndexFileHandler()
              .scanHashIndex(late, entry.partition(), entry.bucket())
              .ifPresent(keys::add);
        }
        DataIncrement increment =
            mode == ScanMode.DELTA
                ? new DataIncrement(file, none, none, keys, Collections.emptyList())
                : new DataIncrement(none, none, file);
        files.addFileCommittable(
            new CommitMessageImpl(
                entry.partition(),
                entry.bucket(),
                entry.totalBuckets(),
                increment,
                CompactIncrement.emptyIncrement()));
      }
    }
    return files;
  }
}
