package dev.paimonscan.trino.catalog;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.paimonscan.compat.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileIOLoader;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.ResolvingFileIO;
import org.apache.paimon.fs.hadoop.HadoopFileIO;

/**
 * Reaches object stores through Hadoop's connectors, with the options and vended tokens that
 * Paimon's plug-ins for those stores take. The plug-ins themselves hold a Hadoop that does not run
 * on JDK 25. The adapter looks through a {@code ResolvingFileIO}, so native reads get the same
 * options.
 */
final class StoreFileIO extends ResolvingFileIO {
  private static final long serialVersionUID = 1L;

  /** Of Hadoop's name for each store's options. */
  private static final Map<Store, String> PREFIXES =
      Map.of(
          Store.S3,
          "fs.s3a.",
          Store.OSS,
          "fs.oss.",
          Store.COS,
          "fs.cosn.",
          Store.OBS,
          "fs.obs.",
          Store.GCS,
          "fs.gs.",
          Store.AZURE,
          "fs.azure.");

  /** The options that Paimon spells in another way than Hadoop. */
  private static final Map<String, String> RESPELT =
      Map.of(
          "fs.s3a.access-key", "fs.s3a.access.key",
          "fs.s3a.secret-key", "fs.s3a.secret.key",
          "fs.s3a.session-token", "fs.s3a.session.token",
          "fs.s3a.path-style-access", "fs.s3a.path.style.access",
          "fs.s3a.region", "fs.s3a.endpoint.region");

  /** Schemes for which Hadoop's defaults name no connector. */
  private static final Map<String, String> CONNECTORS =
      Map.of(
          "s3", "org.apache.hadoop.fs.s3a.S3AFileSystem",
          "s3n", "org.apache.hadoop.fs.s3a.S3AFileSystem",
          "oss", "org.apache.hadoop.fs.aliyun.oss.AliyunOSSFileSystem");

  private record Client(String scheme, String authority, Map<String, String> options) {}

  /**
   * Each load of a table and each worker's copy makes a {@code FileIO}, and a client is slow to
   * start.
   */
  private static final Cache<Client, FileIO> CLIENTS =
      CacheBuilder.newBuilder().maximumSize(256).build();

  private CatalogContext context;

  /** Paimon turns to it for every scheme that has no plug-in. */
  static final class Loader implements FileIOLoader {
    private static final long serialVersionUID = 1L;

    @Override
    public String getScheme() {
      return "any";
    }

    @Override
    public FileIO load(Path path) {
      return new StoreFileIO();
    }
  }

  @Override
  public void configure(CatalogContext context) {
    super.configure(context);
    this.context = context;
  }

  /**
   * Paimon probes a store with this. After an {@code IOException} it would try Hadoop without our
   * options, so at another endpoint or as someone else.
   */
  @Override
  public boolean exists(Path path) {
    try {
      return super.exists(path);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public boolean isObjectStore() {
    return true;
  }

  @Override
  public FileIO fileIO(Path path) {
    URI uri = path.toUri();
    Client client =
        new Client(
            Objects.requireNonNullElse(uri.getScheme(), "file"),
            uri.getAuthority(),
            context.options().toMap());
    return CLIENTS
        .asMap()
        .computeIfAbsent(
            client,
            key -> {
              FileIO files = new HadoopFileIO(path);
              files.configure(CatalogContext.create(context.options(), configuration(key)));
              return files;
            });
  }

  private Configuration configuration(Client client) {
    Configuration hadoop = new Configuration(context.hadoopConf());
    hadoop.setClassLoader(StoreFileIO.class.getClassLoader());
    // Hadoop's own cache would hand out a client with another catalog's credentials.
    hadoop.setBoolean("fs." + client.scheme + ".impl.disable.cache", true);
    if (CONNECTORS.containsKey(client.scheme)) {
      hadoop.setIfUnset("fs." + client.scheme + ".impl", CONNECTORS.get(client.scheme));
    }
    Store.of(client.scheme)
        .filter(PREFIXES::containsKey)
        .ifPresent(
            store ->
                store
                    .takenByPlugin(client.options)
                    .forEach(
                        (key, value) -> {
                          String name = key.replaceFirst("^(fs\\.)?[^.]+\\.", PREFIXES.get(store));
                          hadoop.set(RESPELT.getOrDefault(name, name), value);
                        }));
    return hadoop;
  }
}
