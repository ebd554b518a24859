package dev.paimonscan.write.replace;

import dev.paimonscan.write.replace.internal.files.CreatedFiles;
import dev.paimonscan.write.replace.internal.files.Storage;
import java.io.IOException;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.PositionOutputStreamWrapper;
import org.apache.paimon.fs.SeekableInputStream;

/**
 * Puts each file that is made outside a job's folder on record. A task that outlives its aborted
 * job fails here, and leaves nothing.
 */
public final class RecordingFileIO implements FileIO {
  private static final long serialVersionUID = 1L;

  private final FileIO io;
  private final Path folder;
  private final Path notes;

  /** The file that exists while the job is open, or {@code null} to write regardless. */
  private final Path open;

  public RecordingFileIO(FileIO io, Path folder, Path notes, Path open) {
    this.io = io;
    this.folder = folder;
    this.notes = notes;
    this.open = open;
  }

  @Override
  public PositionOutputStream newOutputStream(Path path, boolean overwrite) throws IOException {
    record(path);
    return new PositionOutputStreamWrapper(io.newOutputStream(path, overwrite)) {
      @Override
      public void close() throws IOException {
        // An object appears only now, which may be after the abort has looked for it.
        super.close();
        checkOpen(path);
      }
    };
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    record(to);
    return io.rename(from, to);
  }

  private void record(Path path) throws IOException {
    if (!path.toString().startsWith(folder + "/")) {
      new CreatedFiles(io, notes).add(path);
    }
    checkOpen(path);
  }

  private void checkOpen(Path path) throws IOException {
    if (open == null || io.exists(open)) {
      return;
    }
    io.deleteQuietly(path);
    new CreatedFiles(io, notes).forget(path);
    if (Storage.list(io, notes).length == 0 && !io.exists(new Path(folder, "schema"))) {
      io.delete(folder, true);
    }
    throw new IOException("The replace that was to get " + path + " has ended");
  }

  @Override
  public boolean isObjectStore() {
    return io.isObjectStore();
  }

  @Override
  public void configure(CatalogContext context) {
    io.configure(context);
  }

  @Override
  public SeekableInputStream newInputStream(Path path) throws IOException {
    return io.newInputStream(path);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return io.getFileStatus(path);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return io.listStatus(path);
  }

  @Override
  public boolean exists(Path path) throws IOException {
    return io.exists(path);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return io.delete(path, recursive);
  }

  @Override
  public boolean mkdirs(Path path) throws IOException {
    return io.mkdirs(path);
  }
}
