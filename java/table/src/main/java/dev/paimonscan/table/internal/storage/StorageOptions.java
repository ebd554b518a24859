package dev.paimonscan.table.internal.storage;

import dev.paimonscan.ScanException;
import dev.paimonscan.compat.OwnOptions;
import dev.paimonscan.compat.ReadInternals;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogLoader;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.ResolvingFileIO;
import org.apache.paimon.rest.RESTToken;
import org.apache.paimon.rest.RESTTokenFileIO;
import org.apache.paimon.table.FileStoreTable;

/** A table's storage options, which follow the tokens that its catalog vends. It is thread-safe. */
public final class StorageOptions {
  private final FileStoreTable table;

  /** The table's {@code paimon-scan.storage.*} options, which win over all others. */
  private final Map<String, String> overrides = new TreeMap<>();

  /** Each may be {@code null}. */
  private final RESTTokenFileIO vendor;

  private final CatalogContext context;

  /** The options as of the last token that was seen. */
  private FileIoOptions found;

  private RESTToken foundWith;

  public StorageOptions(FileStoreTable table) {
    this.table = table;
    FileIO io = FileIoOptions.uncached(table.fileIO());
    vendor = io instanceof RESTTokenFileIO ? (RESTTokenFileIO) io : null;
    if (vendor != null) {
      context = ReadInternals.VENDOR_CONTEXT.get(vendor);
    } else if (io instanceof ResolvingFileIO) {
      context = ReadInternals.RESOLVER_CONTEXT.get(io);
    } else {
      context =
          ReadInternals.CATALOG_CONTEXT.exists()
              ? ReadInternals.CATALOG_CONTEXT.call(table.catalogEnvironment())
              : null;
    }
    table
        .options()
        .forEach(
            (key, value) -> {
              if (key.startsWith(OwnOptions.STORAGE_PREFIX)) {
                overrides.put(key.substring(OwnOptions.STORAGE_PREFIX.length()), value);
              }
            });
    if (vendor == null) {
      find(null);
    }
  }

  /**
   * For workers, who have no {@code FileIO} to turn to. A table of Paimon 1.3 does not hold its
   * catalog's options, so if its {@code FileIO} shows none, the catalog is asked for them.
   */
  @SuppressWarnings("try")
  public synchronized StorageOptions completed() {
    CatalogLoader loader = table.catalogEnvironment().catalogLoader();
    if (context == null && loader != null && found.doubt != null) {
      try (Catalog catalog = loader.load()) {
        found = new FileIoOptions(table, catalog.options(), null);
      } catch (Exception e) {
        throw new ScanException.Io("the catalog did not give its options: " + e);
      }
    }
    return this;
  }

  /** With a token that the catalog vended, which is renewed if it is near its end. */
  public Map<String, String> current() {
    return with(token(null));
  }

  /** Good enough to open a scan with, since that asks its host for a fresh token. */
  public Map<String, String> lastSeen() {
    return overridden(last());
  }

  /** Why the table's {@code FileIO} must read every file. Options that the user set lift that. */
  public Optional<String> whyHostOnly() {
    boolean vouched = overrides.keySet().stream().anyMatch(key -> !key.startsWith("io."));
    return Optional.ofNullable(vouched ? null : last().doubt);
  }

  /** The vended token, or null if there are none. One that the store {@code refused} is renewed. */
  public RESTToken token(RESTToken refused) {
    if (vendor == null) {
      return null;
    }
    // Paimon renews under the same lock, but only near a token's end.
    synchronized (vendor) {
      if (refused != null && refused == vendor.validToken()) {
        ReadInternals.RENEW_TOKEN.call(vendor);
      }
      return vendor.validToken();
    }
  }

  public Map<String, String> with(RESTToken vended) {
    return overridden(find(vended));
  }

  private Map<String, String> overridden(FileIoOptions base) {
    Map<String, String> options = new TreeMap<>(base.options);
    options.putAll(overrides);
    return options;
  }

  private synchronized FileIoOptions last() {
    if (found != null) {
      return found;
    }
    RESTToken first;
    try {
      first = token(null);
    } catch (RuntimeException refusal) {
      ScanException denied = new ScanException.Denied("the catalog gave no token: " + refusal);
      denied.addSuppressed(refusal);
      throw denied;
    }
    return find(first);
  }

  private synchronized FileIoOptions find(RESTToken vended) {
    if (found == null || vended != null && !vended.equals(foundWith)) {
      Map<String, String> catalog = new HashMap<>();
      if (context != null) {
        catalog.putAll(context.options().toMap());
      }
      if (vended != null) {
        if (vended.token().keySet().stream().anyMatch(StorageOptions::isCredential)) {
          // A static key in another spelling must not win over the token, nor travel with it.
          catalog.keySet().removeIf(StorageOptions::isCredential);
        }
        catalog.putAll(vended.token());
      }
      found = new FileIoOptions(table, catalog, context);
      foundWith = vended;
    }
    return found;
  }

  private static boolean isCredential(String key) {
    return key.matches("(?i).*(access.?key|secret|token|credentials.provider).*");
  }
}
