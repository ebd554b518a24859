package dev.paimonscan.write.replace.internal.files;

import java.io.IOException;
import java.util.function.Predicate;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;

/**
 * The record of a job's files: a folder with a note for each, named like it and holding its path.
 * Tasks leave files that no manifest lists, and finding them otherwise would take a listing of the
 * whole table.
 */
public final class CreatedFiles {
  private final FileIO io;
  private final Path notes;

  public CreatedFiles(FileIO io, Path notes) {
    this.io = io;
    this.notes = notes;
  }

  /** Call it before the file is created. Paimon's file names are unique. */
  public void add(Path file) throws IOException {
    io.writeFile(new Path(notes, file.getName()), file.toString(), true);
  }

  public void forget(Path file) {
    io.deleteQuietly(new Path(notes, file.getName()));
  }

  /** Deletes the files whose names are chosen, and their notes. */
  public void delete(Predicate<String> chosen) throws IOException {
    for (FileStatus note : Storage.list(io, notes)) {
      String name = note.getPath().getName();
      if (chosen.test(name)) {
        String file = Storage.textOrNull(io, note.getPath());
        // A note that was cut short has no file yet.
        if (file != null && file.endsWith("/" + name)) {
          Storage.delete(io, new Path(file));
        }
        Storage.delete(io, note.getPath());
      }
    }
  }
}
