package dev.paimonscan.table.internal.storage;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.compat.ReadInternals;
import dev.paimonscan.compat.Store;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.hadoop.HadoopFileIO;

/** What Hadoop would read a store with. It is apart, since Paimon can run without Hadoop. */
final class HadoopOptions {
  private static final String CREDENTIAL_STORE = "hadoop.security.credential.provider.path";

  private HadoopOptions() {}

  /**
   * The options of the file system that a {@code HadoopFileIO} has for a place. Hadoop shares
   * those, so one may have been made with another configuration, or by another user, than the
   * catalog's. That of an object store is made for one bucket, and so tells nothing of {@code
   * otherPlaces}.
   */
  static Map<String, String> of(FileIO io, Path place, Store store, boolean otherPlaces) {
    ReadInternals.HADOOP_READS
        .mismatch()
        .ifPresent(
            mismatch -> {
              throw new Unsupported(mismatch);
            });
    FileSystem system;
    try {
      system = ReadInternals.FILE_SYSTEM.call(io, new org.apache.hadoop.fs.Path(place.toUri()));
    } catch (Exception | NoClassDefFoundError workerLacksTheConnector) {
      return of(((HadoopFileIO) io).hadoopConf(), store, true);
    }
    boolean hasOwn = system.getConf() != null && !otherPlaces;
    Map<String, String> options =
        of(hasOwn ? system.getConf() : ((HadoopFileIO) io).hadoopConf(), store, true);
    options.put("fs." + place.toUri().getScheme() + ".impl", system.getClass().getName());
    if (store == Store.HDFS) {
      options.put("hadoop.username", system.getHomeDirectory().getName());
    }
    return options;
  }

  /** The options in a catalog's configuration. */
  static Map<String, String> of(CatalogContext context, Store store, boolean holdsTable) {
    return of(context.hadoopConf(), store, holdsTable);
  }

  private static Map<String, String> of(Configuration all, Store store, boolean holdsTable) {
    Map<String, String> options = new TreeMap<>();
    for (Map.Entry<String, String> entry : all) {
      String key = entry.getKey();
      if (store.ownsHadoopKey(key) || holdsTable && key.equals(CREDENTIAL_STORE)) {
        String[] sources = all.getPropertySources(key);
        if (sources == null || Arrays.stream(sources).noneMatch(s -> s.endsWith("-default.xml"))) {
          options.put(key, all.get(key));
        }
      }
    }
    if (store == Store.HDFS && holdsTable) {
      addUser(options);
    }
    return options;
  }

  /** Hadoop's current user need not be the process's, nor log in as the configuration says. */
  private static void addUser(Map<String, String> options) {
    try {
      options.put("hadoop.username", UserGroupInformation.getCurrentUser().getUserName());
    } catch (IOException e) {
      throw new Unsupported("Hadoop's user is not known: " + e);
    }
    if (UserGroupInformation.isSecurityEnabled()) {
      options.put("security.authentication", "kerberos");
    }
  }
}
