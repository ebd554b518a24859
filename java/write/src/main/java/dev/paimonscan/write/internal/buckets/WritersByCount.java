package dev.paimonscan.write.internal.buckets;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.table.FileStoreTable;

/**
 * One stock writer for each count of a layout. Telling a single writer each row's count would not
 * do: it still compacts and restores with the table's.
 */
public final class WritersByCount<W> {
  private final BucketLayout layout;
  private final BucketRouter router;
  private final Map<Integer, W> writers = new TreeMap<>();

  /** {@code open} gets the table with a count, and that count. */
  public WritersByCount(
      FileStoreTable table, BucketLayout layout, BiFunction<FileStoreTable, Integer, W> open) {
    this.layout = layout;
    router = new BucketRouter(table.schema(), layout);
    for (int count : layout.counts()) {
      writers.put(count, open.apply(BucketLayout.withCount(table, count), count));
    }
  }

  public W of(InternalRow row) {
    return writers.get(router.at(row).count());
  }

  /** For a row whose bucket the caller has found. It must say with which count. */
  public W of(InternalRow row, Integer count) {
    int own = router.at(row).count();
    if (count == null || count != own) {
      throw new IllegalArgumentException(
          "A row's bucket was chosen with "
              + (count == null ? "an unknown count" : "the count " + count)
              + ", but its partition has "
              + own
              + " buckets. Write the row without a bucket");
    }
    return writers.get(own);
  }

  /** For maintenance, which chooses no bucket and so is never refused. */
  public W ofPartition(BinaryRow partition) {
    return writers.get(layout.count(partition));
  }

  public Map<Integer, W> all() {
    return Collections.unmodifiableMap(writers);
  }
}
