package dev.paimonscan.write.replace.internal.files;

import dev.paimonscan.write.replace.internal.snapshots.Snapshots;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.FileStorePathFactory;

/** Paimon's orphan-file cleaner deletes the old files of a writer that has yet to commit. */
public final class StagedFiles {
  private StagedFiles() {}

  /** The name of a file that these rows need and that is gone. */
  public static Optional<String> findMissing(FileStoreTable table, Snapshots.Step rows)
      throws IOException {
    FileStorePathFactory paths = table.store().pathFactory();
    Map<Path, Set<String>> folders = new HashMap<>();
    for (ManifestEntry entry : rows.delta) {
      for (Path file :
          entry
              .file()
              .collectFiles(paths.createDataFilePathFactory(entry.partition(), entry.bucket()))) {
        folders.computeIfAbsent(file.getParent(), folder -> new HashSet<>()).add(file.getName());
      }
    }
    for (Map.Entry<Path, Set<String>> folder : folders.entrySet()) {
      Set<String> missing = folder.getValue();
      for (FileStatus file : Storage.list(table.fileIO(), folder.getKey())) {
        missing.remove(file.getPath().getName());
      }
      if (!missing.isEmpty()) {
        return missing.stream().findAny();
      }
    }
    if (rows.snapshot.indexManifest() == null) {
      return Optional.empty();
    }
    IndexFileHandler indexes = table.store().newIndexFileHandler();
    return indexes.readManifest(rows.snapshot.indexManifest()).stream()
        .filter(index -> !indexes.existsIndexFile(index))
        .map(index -> index.indexFile().fileName())
        .findAny();
  }
}
