package dev.paimonscan.write.internal.buckets;

import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.operation.RestoreFiles;
import org.apache.paimon.operation.WriteRestore;
import org.apache.paimon.table.FileStoreTable;

/**
 * Paimon checks a writer's count against the files of the bucket that it opens, so an empty bucket
 * passes. This gives such a bucket the count of its partition's other files.
 */
public final class GuardedRestore implements WriteRestore {
  private final FileStoreTable table;
  private final WriteRestore stock;

  /** What one snapshot says, since a partition's buckets tend to open together. */
  private final Map<BinaryRow, Integer> counts = new HashMap<>();

  private long countedSnapshot;

  public GuardedRestore(FileStoreTable table, WriteRestore stock) {
    this.table = table;
    this.stock = stock;
  }

  @Override
  public long latestCommittedIdentifier(String user) {
    return stock.latestCommittedIdentifier(user);
  }

  @Override
  public RestoreFiles restoreFiles(
      BinaryRow partition, int bucket, boolean hashIndex, boolean vectors, boolean payloads) {
    RestoreFiles files = stock.restoreFiles(partition, bucket, hashIndex, vectors, payloads);
    if (files.totalBuckets() != null || files.snapshot() == null) {
      return files;
    }
    return new RestoreFiles(
        files.snapshot(),
        count(files.snapshot(), partition),
        files.dataFiles(),
        files.dynamicBucketIndex(),
        files.deleteVectorsIndex(),
        files.sourceIndexPayloads());
  }

  /** {@code null} for a partition with no file. */
  private synchronized Integer count(Snapshot snapshot, BinaryRow partition) {
    if (snapshot.id() != countedSnapshot) {
      counts.clear();
      countedSnapshot = snapshot.id();
    }
    if (!counts.containsKey(partition)) {
      Iterator<ManifestEntry> files =
          table
              .store()
              .newScan()
              .withSnapshot(snapshot)
              .withPartitionFilter(Collections.singletonList(partition))
              .onlyReadRealBuckets()
              .dropStats()
              .plan()
              .files()
              .iterator();
      counts.put(partition.copy(), files.hasNext() ? files.next().totalBuckets() : null);
    }
    return counts.get(partition);
  }
}
