package dev.paimonscan.write.replace.internal.snapshots;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paimonscan.write.replace.internal.files.Storage;
import dev.paimonscan.write.replace.internal.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.LocalDateTime;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.Path;
import org.apache.paimon.tag.Tag;

/** The tags that pins name. They are handled as plain files, so no callback hears of them. */
public final class Tags {
  /** Longer than catalog caches last: a handle that was loaded while pinned stays on its tag. */
  private static final Duration LIFE = Duration.ofDays(1);

  private Tags() {}

  public static void create(Job job, String name, Snapshot snapshot) throws IOException {
    Storage.create(job.table.fileIO(), job.table.tagManager().tagPath(name), snapshot.toJson());
  }

  /** Points the tag at a snapshot of the main branch, and lets it expire. Readers may be at it. */
  public static void retire(Job job, String name, Snapshot snapshot) throws IOException {
    Path path = job.table.tagManager().tagPath(name);
    String json = Tag.fromSnapshotAndTagTtl(snapshot, LIFE, LocalDateTime.now()).toJson();
    String scheme = path.toUri().getScheme();
    if (scheme != null && !scheme.equals("file")) {
      job.table.fileIO().overwriteFileUtf8(path, json);
      return;
    }
    // Paimon overwrites a local file in place.
    java.nio.file.Path file = Paths.get(path.toUri().getPath());
    java.nio.file.Path draft = Paths.get(path.createTempPath().toUri().getPath());
    Files.move(Files.write(draft, json.getBytes(UTF_8)), file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Removes the tag and none of its files. */
  public static void remove(Job job, String name) throws IOException {
    Storage.delete(job.table.fileIO(), job.table.tagManager().tagPath(name));
  }
}
