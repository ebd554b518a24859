package dev.paimonscan.write.replace;

import dev.paimonscan.write.replace.internal.job.Change;
import dev.paimonscan.write.replace.internal.job.Job;
import dev.paimonscan.write.replace.internal.job.MarkFiles;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.schemas.Pins;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.FileStoreTable;

/**
 * The empty files that replaces leave for good, since snapshots expire and a replace that keeps the
 * definition stores no schema. They lie beside the jobs' folders, so that one listing finds both.
 */
final class Marks implements Serializable {
  private static final long serialVersionUID = 1L;

  private final HashSet<String> names = new HashSet<>();

  private Marks() {}

  /** Includes the mark of a job that is past its commit point and has yet to leave it. */
  static Marks of(FileStoreTable table) {
    Marks marks = new Marks();
    // No other table can have one that matters, and most tables are spared the listing.
    if (table.primaryKeys().isEmpty() && table.schema().id() < 2) {
      return marks;
    }
    try {
      List<String> listed = Job.inBranchFolder(table);
      for (String id : Job.ids(listed)) {
        Job job = Job.readIfIntending(table, id);
        if (job != null && job.change == Change.ROWS && job.hasOverwritten()) {
          marks.names.add(MarkFiles.name(job));
        } else if (!table.fileIO().exists(Job.journal(table.location(), id))) {
          // It may have ended since the listing.
          listed.addAll(Job.inBranchFolder(table));
        }
      }
      marks.names.addAll(listed);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    marks.names.removeIf(
        name -> !name.equals(MarkFiles.REDEFINED) && !name.startsWith(MarkFiles.REFILLED));
    return marks;
  }

  /** Journals of version 1 left no mark. */
  static void leaveIfRedefined(FileStoreTable table) throws IOException {
    if (Pins.separate(PaimonLine.schemas(table), 0, table.schema().id())
        && !of(table).showNewDefinition()) {
      table
          .fileIO()
          .writeFile(new Path(table.location(), "branch/" + MarkFiles.REDEFINED), "", true);
    }
  }

  boolean showNewDefinition() {
    return names.contains(MarkFiles.REDEFINED);
  }

  boolean showNewRowsSince(Marks earlier) {
    return names.stream()
        .anyMatch(name -> name.startsWith(MarkFiles.REFILLED) && !earlier.names.contains(name));
  }
}
