package dev.paimonscan.write.replace.internal.job;

import dev.paimonscan.write.replace.internal.files.Storage;
import java.io.IOException;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;

/** Names and writes the empty file by which a job tells later handles that it has published. */
public final class MarkFiles {
  /** The table has had a new definition. */
  public static final String REDEFINED = "paimon-scan-redefined";

  /** A snapshot's id and its job's follow. That job has replaced the rows of a keyed table. */
  public static final String REFILLED = "paimon-scan-refilled-";

  private MarkFiles() {}

  /** Call it before the job is forgotten. */
  static void leave(Job job) throws IOException {
    if (job.change == Change.ROWS && !job.fencesWriters()) {
      return;
    }
    FileIO io = job.table.fileIO();
    Path folder = new Path(job.table.location(), "branch");
    io.writeFile(new Path(folder, name(job)), "", true);
    for (String name : Job.inBranchFolder(job.table)) {
      if (job.change == Change.ROWS
          && name.startsWith(REFILLED)
          && Long.parseLong(name.substring(REFILLED.length()).split("-")[0]) <= job.oldSnapshotId) {
        Storage.delete(io, new Path(folder, name));
      }
    }
  }

  public static String name(Job job) {
    return job.change == Change.ROWS
        ? REFILLED + (job.oldSnapshotId + 1) + "-" + job.id
        : REDEFINED;
  }
}
