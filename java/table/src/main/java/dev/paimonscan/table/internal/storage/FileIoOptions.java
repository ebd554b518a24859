package dev.paimonscan.table.internal.storage;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.compat.ReadInternals;
import dev.paimonscan.compat.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PluginFileIO;
import org.apache.paimon.fs.ResolvingFileIO;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.rest.RESTTokenFileIO;
import org.apache.paimon.table.FileStoreTable;

/**
 * The endpoints and credentials with which a table's {@code FileIO} reaches its stores. Each
 * store's come whole from one source: a plug-in takes only the catalog's options, and Hadoop only
 * its own.
 */
public final class FileIoOptions {
  private static final String EXTERNAL_OPTION = "data-file.external-paths";

  final Map<String, String> options = new TreeMap<>();

  /** Why only the {@code FileIO} itself is sure to read as Paimon does, or {@code null}. */
  String doubt;

  /** The class of {@code FileIO} that each store's options were taken from. */
  private final Map<Store, Class<?>> sources = new EnumMap<>(Store.class);

  /** {@code catalog} holds the catalog's options, with a token that it vended laid over them. */
  FileIoOptions(FileStoreTable table, Map<String, String> catalog, CatalogContext context) {
    List<Path> places = places(table);
    for (Path place : places) {
      serving(table.fileIO(), place).ifPresent(io -> add(io, place, places.size() > 1));
    }
    // For a FileIO that we do not know, and for BLOBs that lie elsewhere, these are the best guess.
    for (Store store : Store.values()) {
      if (!sources.containsKey(store)) {
        guess(store, places, catalog, context);
      }
    }
  }

  /** The table's folder, and the others in which it may keep data files. */
  public static List<Path> places(FileStoreTable table) {
    List<Path> places = new ArrayList<>(Collections.singletonList(table.location()));
    for (String place : table.options().getOrDefault(EXTERNAL_OPTION, "").split(",")) {
      if (!place.trim().isEmpty()) {
        places.add(new Path(place.trim()));
      }
    }
    return places;
  }

  /** Without a cache, which reads nothing by itself. */
  static FileIO uncached(FileIO io) {
    return ReadInternals.UNDER_CACHE.isOn(io) ? ReadInternals.UNDER_CACHE.get(io) : io;
  }

  /** The innermost {@code FileIO}; empty on a worker that lacks it, where only we can read. */
  private static Optional<FileIO> serving(FileIO outer, Path place) {
    FileIO io = uncached(outer);
    try {
      if (io instanceof RESTTokenFileIO) {
        return serving(((RESTTokenFileIO) io).fileIO(), place);
      }
      return io instanceof ResolvingFileIO
          ? serving(((ResolvingFileIO) io).fileIO(place), place)
          : Optional.of(io);
    } catch (IOException | RuntimeException | NoClassDefFoundError lacking) {
      return Optional.empty();
    }
  }

  private void add(FileIO io, Path place, boolean otherPlaces) {
    String scheme = place.toUri().getScheme();
    Store store = Store.of(scheme).orElse(null);
    boolean isHadoops = io.getClass().getName().equals(ReadInternals.HADOOP_FILE_IO);
    boolean isPlugin = store != null && store.isPlugin(io);
    if (isHadoops && scheme == null) {
      throw new Unsupported("the location has no scheme, so only Hadoop knows its file system");
    } else if (!isHadoops && !isPlugin) {
      if (!(io instanceof LocalFileIO)) {
        doubt = "the FileIO " + io.getClass().getName() + " does not show how it reads";
      }
    } else if (store != null) {
      Class<?> earlier = sources.putIfAbsent(store, io.getClass());
      if (earlier != null && earlier != io.getClass()) {
        doubt = "two kinds of FileIO read the table's files in " + store;
      }
      Map<String, String> taken =
          isPlugin
              ? store.takenByPlugin(((PluginFileIO) io).options().toMap())
              : HadoopOptions.of(io, place, store, otherPlaces);
      taken.forEach((key, value) -> put(store, key, value, isPlugin));
    }
  }

  private void put(Store store, String key, String value, boolean throughPlugin) {
    if (!store.isIgnoredByConnector(key, throughPlugin)) {
      options.put(key, value);
    } else if (!key.endsWith(".region") && value != null && !value.trim().isEmpty()) {
      // Some version of the connector may know it. A region is found without the option.
      doubt = "it is not certain that the store's connector ignores the option " + key;
    }
  }

  private void guess(
      Store store, List<Path> places, Map<String, String> catalog, CatalogContext context) {
    Map<String, String> given = new TreeMap<>(catalog);
    given.keySet().removeIf(key -> !store.ownsCatalogKey(key));
    String scheme = places.get(0).toUri().getScheme();
    boolean isRemote = scheme != null && !scheme.equals("file");
    if (isRemote && context != null && (given.isEmpty() || store == Store.HDFS)) {
      try {
        options.putAll(HadoopOptions.of(context, store, Store.of(scheme).orElse(null) == store));
      } catch (IllegalStateException | NoClassDefFoundError noHadoop) {
        // The catalog's own options are then all that there is.
      }
    }
    options.putAll(given);
  }
}
