package dev.paimonscan.write.internal;

import java.util.Locale;
import org.apache.paimon.table.FileStoreTable;

/** The table options that Paimon stores and ignores, and that our catalogs give a meaning. */
public final class WriteOptions {
  public static final String BUCKET_COUNTS = "bucket.per-partition-count-enabled";
  public static final String EXACT_MERGE = "write.exact-merge";

  private WriteOptions() {}

  /** Whether the table is partitioned, has fixed buckets, and has the option on. */
  public static boolean hasBucketCountsPerPartition(FileStoreTable table) {
    return !table.partitionKeys().isEmpty()
        && table.coreOptions().bucket() > 0
        && isOn(table, BUCKET_COUNTS);
  }

  /** Whether the table has a key, and has the option on. */
  public static boolean hasExactMerges(FileStoreTable table) {
    return !table.primaryKeys().isEmpty() && isOn(table, EXACT_MERGE);
  }

  /** Any other word than false counts as on, since a typo must not switch a guard off. */
  private static boolean isOn(FileStoreTable table, String option) {
    String value = table.options().getOrDefault(option, "false");
    return !value.trim().toLowerCase(Locale.ROOT).equals("false");
  }
}
