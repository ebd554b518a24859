package dev.paimonscan.write.internal.buckets;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.FileStoreTable;

/** How many buckets each partition has. One that has no file gets the table's count. */
public final class BucketLayout implements Serializable {
  private static final long serialVersionUID = 1L;

  private final int tableCount;
  private final HashMap<BinaryRow, Integer> others;

  private BucketLayout(int tableCount, HashMap<BinaryRow, Integer> others) {
    this.tableCount = tableCount;
    this.others = others;
  }

  /** The table's count everywhere, which is what an overwrite gives its partitions. */
  public static BucketLayout uniform(FileStoreTable table) {
    return new BucketLayout(table.coreOptions().bucket(), new HashMap<>());
  }

  /**
   * The counts of the live files of the table's branch.
   *
   * @throws IllegalStateException if a partition holds files of two counts
   */
  public static BucketLayout read(FileStoreTable table) {
    HashMap<BinaryRow, Integer> counts = new HashMap<>();
    Iterator<ManifestEntry> files = table.store().newScan().dropStats().readFileIterator();
    while (files.hasNext()) {
      ManifestEntry file = files.next();
      // Files that wait in the postponed bucket belong to no count yet.
      if (file.totalBuckets() <= 0) {
        continue;
      }
      Integer known = counts.get(file.partition());
      if (known == null) {
        counts.put(file.partition().copy(), file.totalBuckets());
      } else if (known != file.totalBuckets()) {
        throw new IllegalStateException(
            String.format(
                "The partition %s of %s holds files of %d and of %d buckets, so it may hold a key"
                    + " twice. Rewrite it with INSERT OVERWRITE or sys.rescale",
                table.store().partitionComputer().generatePartValues(file.partition()),
                table.name(),
                Math.min(known, file.totalBuckets()),
                Math.max(known, file.totalBuckets())));
      }
    }
    int tableCount = table.coreOptions().bucket();
    counts.values().removeIf(count -> count == tableCount);
    return new BucketLayout(tableCount, counts);
  }

  public int count(BinaryRow partition) {
    return others.getOrDefault(partition, tableCount);
  }

  public int tableCount() {
    return tableCount;
  }

  /** Every count that a row can get. */
  public SortedSet<Integer> counts() {
    SortedSet<Integer> counts = new TreeSet<>(others.values());
    counts.add(tableCount);
    return counts;
  }

  /** The table as Paimon's writer must see it to hash with this count, and to record it. */
  public static FileStoreTable withCount(FileStoreTable table, int count) {
    Map<String, String> options = new HashMap<>(table.options());
    options.put("bucket", Integer.toString(count));
    return table.copy(table.schema().copy(options));
  }
}
