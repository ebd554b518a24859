package dev.paimonscan.write.replace.internal.files;

import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;

/** File operations that tell an absent file from a failure, on every store. */
public final class Storage {
  private Storage() {}

  /** Creates a file in one step, or throws. */
  public static void create(FileIO io, Path path, String text) throws IOException {
    if (!io.tryToWriteAtomic(path, text)) {
      throw new IOException("Cannot create " + path);
    }
  }

  /** Deletes a file, or throws if it is still there. */
  public static void delete(FileIO io, Path path) throws IOException {
    if (!io.delete(path, false) && io.exists(path)) {
      throw new IOException("Cannot delete " + path);
    }
  }

  public static String textOrNull(FileIO io, Path path) throws IOException {
    try {
      return io.readFileUtf8(path);
    } catch (FileNotFoundException absent) {
      if (io.exists(path)) {
        // Local storage says the same of a file that may not be read.
        return io.readFileUtf8(path);
      }
      return null;
    }
  }

  public static FileStatus[] list(FileIO io, Path folder) throws IOException {
    try {
      FileStatus[] files = io.listStatus(folder);
      return files == null ? new FileStatus[0] : files;
    } catch (FileNotFoundException absent) {
      return new FileStatus[0];
    }
  }
}
