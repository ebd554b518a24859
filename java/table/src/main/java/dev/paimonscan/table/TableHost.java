package dev.paimonscan.table;

import dev.paimonscan.ScanHost;
import dev.paimonscan.compat.OwnOptions;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.reading.Fallbacks;
import dev.paimonscan.table.internal.storage.FileIoOptions;
import dev.paimonscan.table.internal.storage.HostThreads;
import dev.paimonscan.table.internal.storage.StorageOptions;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.rest.RESTToken;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;

/**
 * Serves scans with a table's own {@code FileIO}, and with the tokens that its catalog vends. It is
 * for those who open a {@link ScanPlan}'s splits themselves, in a process that has Paimon:
 *
 * <pre>{@code
 * ScanOptions options = ScanOptions.defaults().withHost(TableHost.of(table));
 * descriptor.open(plan.splits(), plan.storageOptions(), options);
 * }</pre>
 */
public final class TableHost implements ScanHost {
  private final FileStoreTable table;
  private final StorageOptions storage;
  private volatile RESTToken lastToken;

  /** For the adapter itself; no API. */
  public TableHost(FileStoreTable table, StorageOptions storage) {
    this.table = table;
    this.storage = storage;
  }

  /**
   * A host for any number of scans of this table, or of one of its system tables.
   *
   * @throws dev.paimonscan.ScanException.Unsupported if the table is not one of Paimon's own files
   */
  public static ScanHost of(Table table) {
    FileStoreTable own = new TableParts(table).own;
    return new TableHost(own, new StorageOptions(own));
  }

  @Override
  public FileAccess fileAccess() {
    if (OwnOptions.isOn(table.options(), OwnOptions.HOST_IO, false)) {
      return FileAccess.ALWAYS;
    }
    Optional<String> doubt = storage.whyHostOnly();
    doubt.ifPresent(this::noteFallback);
    return doubt.isPresent() ? FileAccess.ALWAYS : FileAccess.AS_FALLBACK;
  }

  @Override
  public void noteFallback(String reason) {
    Fallbacks.recordHostIo(table.name(), reason);
  }

  @Override
  public Optional<Credentials> credentials(String path, boolean refused) {
    RESTToken fresh = storage.token(refused ? lastToken : null);
    lastToken = fresh;
    return Optional.ofNullable(fresh)
        .map(token -> new Credentials(storage.with(token), token.expireAtMillis()));
  }

  @Override
  public void read(List<Range> ranges) throws IOException {
    FileIO files = table.fileIO();
    HostThreads.readAll(ranges, range -> fill(range, files));
  }

  private void fill(Range range, FileIO files) throws IOException {
    try (SeekableInputStream in = files.newInputStream(own(range.path()))) {
      in.seek(range.offset());
      byte[] buffer = range.buffer();
      for (int filled = 0, count; filled < buffer.length; filled += count) {
        count = in.read(buffer, filled, buffer.length - filled);
        if (count < 0) {
          throw new EOFException("the file is truncated at byte " + (range.offset() + filled));
        }
      }
    }
  }

  @Override
  public long size(String path) throws IOException {
    return table.fileIO().getFileSize(own(path));
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (FileStatus child : table.fileIO().listStatus(own(folder))) {
      String name = child.getPath().getName();
      long size = child.isDir() ? 0 : child.getLen();
      entries.add(new Entry(name, child.isDir(), size, child.getModificationTime()));
    }
    return entries;
  }

  /**
   * A blob's descriptor may name any URL, and a {@code FileIO} would take it for one of its own.
   */
  private Path own(String text) {
    Path path = new Path(text);
    if (FileIoOptions.places(table).stream()
        .anyMatch(place -> scheme(place).equals(scheme(path)))) {
      return path;
    }
    throw new UnsupportedOperationException("the table's FileIO does not serve this scheme");
  }

  private static String scheme(Path path) {
    return Optional.ofNullable(path.toUri().getScheme()).orElse("file");
  }
}
