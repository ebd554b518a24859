package dev.paimonscan.trino.reading;

import com.google.common.base.Suppliers;
import dev.paimonscan.ScanHost;
import dev.paimonscan.trino.handles.ScanSetup;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Serves one native scan. It turns to Paimon's table only for a token that has run out, or for
 * files that the library cannot read.
 */
final class WorkerHost implements ScanHost {
  /** The library asks again five minutes before a token ends. */
  private static final long LEAST_LIFE_MILLIS = TimeUnit.MINUTES.toMillis(10);

  private final ScanSetup.LibraryShare library;
  private final Supplier<ScanHost> tables;
  private boolean renews;

  WorkerHost(ScanSetup.LibraryShare library, Supplier<ScanHost> tables) {
    this.library = library;
    this.tables = Suppliers.memoize(tables::get);
  }

  @Override
  public FileAccess fileAccess() {
    return library.fileAccess();
  }

  @Override
  public Optional<Credentials> credentials(String path, boolean refused) throws IOException {
    if (library.tokenEndMillis().isEmpty()) {
      return Optional.empty();
    }
    if (!renews) {
      long end = library.tokenEndMillis().getAsLong();
      if (!refused && end - System.currentTimeMillis() > LEAST_LIFE_MILLIS) {
        return Optional.of(new Credentials(library.storage(), end));
      }
      renews = true;
      // The table's host replaces a refused token only if it has given that one out.
      tables.get().credentials(path, false);
    }
    return tables.get().credentials(path, refused);
  }

  @Override
  public void read(List<ScanHost.Range> ranges) throws IOException {
    tables.get().read(ranges);
  }

  @Override
  public void noteFallback(String reason) {
    tables.get().noteFallback(reason);
  }

  @Override
  public long size(String path) throws IOException {
    return tables.get().size(path);
  }

  @Override
  public List<ScanHost.Entry> list(String folder) throws IOException {
    return tables.get().list(folder);
  }
}
