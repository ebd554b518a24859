package dev.paimonscan.write.internal.exact;

import dev.paimonscan.compat.WriteInternals;
import dev.paimonscan.write.internal.CommitHook;
import dev.paimonscan.write.internal.WriteLine;
import dev.paimonscan.write.internal.WriteOptions;
import dev.paimonscan.write.internal.buckets.BucketLayout;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.operation.FileStoreWrite;
import org.apache.paimon.reader.RecordReaderIterator;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.RowKeyExtractor;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.table.source.DataSplit;

/** A rescale rewrites rows. This adds the kept deletes of its partitions to its commit. */
public final class RescaledDeletes {
  private RescaledDeletes() {}

  /** The table with the options that such a commit needs. */
  public static FileStoreTable prepare(FileStoreTable table) {
    // Otherwise Spark's rescale of one partition empties the others.
    FileStoreTable dynamic =
        WriteOptions.with(table, CoreOptions.DYNAMIC_PARTITION_OVERWRITE.key(), "true");
    boolean cleanTop =
        ExactMerges.rulesOf(table)
            .filter(rules -> rules.keepsDeletes() && rules.needsCleanTopLevel())
            .isPresent();
    return cleanTop ? WriteOptions.with(dynamic, "overwrite-upgrade", "false") : dynamic;
  }

  /** {@code table} has the new count of any partition that the commit has no file for. */
  public static void carry(FileStoreTable table, TableCommitImpl commit) {
    if (keepsDeletes(table)) {
      CommitHook.add(
          commit,
          (messages, overwritten) -> {
            if (overwritten == null) {
              return;
            }
            Map<BinaryRow, Integer> counts = new HashMap<>();
            if (WriteLine.RECORDS_COUNTS) {
              messages.forEach(
                  each -> counts.put(each.partition(), WriteInternals.MESSAGE_COUNT.get(each)));
            }
            Map<Integer, List<BinaryRow>> byCount =
                overwritten.stream()
                    .collect(
                        Collectors.groupingBy(
                            partition ->
                                Optional.ofNullable(counts.get(partition))
                                    .orElse(table.coreOptions().bucket())));
            for (Map.Entry<Integer, List<BinaryRow>> group : byCount.entrySet()) {
              messages.addAll(
                  rewrite(BucketLayout.withCount(table, group.getKey()), group.getValue()));
            }
          });
    }
  }

  /** A sort compaction assigns dynamic buckets anew, and a delete would have none. */
  public static void refuseToDrop(FileStoreTable table, TableCommitImpl commit) {
    if (keepsDeletes(table)) {
      CommitHook.add(
          commit,
          (messages, overwritten) -> {
            if (overwritten != null && !withDeletes(table, overwritten).isEmpty()) {
              throw Refusals.of(
                  table.name(),
                  "a sort compaction would drop its kept deletes, and a late record could then"
                      + " bring a row back. Leave it unsorted");
            }
          });
    }
  }

  private static boolean keepsDeletes(FileStoreTable table) {
    return ExactMerges.rulesOf(table).filter(MergeRules::keepsDeletes).isPresent();
  }

  /** Records in the postponed bucket stay there. */
  private static List<DataSplit> withDeletes(FileStoreTable table, List<BinaryRow> partitions) {
    if (partitions.isEmpty()) {
      return Collections.emptyList();
    }
    return table.newSnapshotReader().withPartitionFilter(partitions).read().dataSplits().stream()
        .filter(split -> split.bucket() >= 0)
        .filter(split -> split.dataFiles().stream().anyMatch(KeptDeletes::mayHoldDeletes))
        .collect(Collectors.toList());
  }

  /**
   * A rescale fails if anything has been committed since it read, so the latest is what it read.
   */
  private static List<CommitMessage> rewrite(FileStoreTable table, List<BinaryRow> partitions)
      throws Exception {
    FileStoreTable plain = WriteOptions.with(table, CoreOptions.WRITE_ONLY.key(), "true");
    plain = WriteOptions.with(plain, CoreOptions.CHANGELOG_PRODUCER.key(), "none");
    try (TableWriteImpl<?> write = plain.newWrite("rescale").withIgnorePreviousFiles(true)) {
      for (DataSplit split : withDeletes(table, partitions)) {
        copyDeletes(table, split, write);
      }
      return write.prepareCommit();
    }
  }

  /** As records, since {@code rowkind.field} or a column's default could change a row. */
  private static void copyDeletes(FileStoreTable table, DataSplit split, TableWriteImpl<?> write)
      throws Exception {
    @SuppressWarnings("unchecked") // The table has a key.
    FileStoreWrite<KeyValue> records = (FileStoreWrite<KeyValue>) write.getWrite();
    RowKeyExtractor keys = table.createRowKeyExtractor();
    KeyValue record = new KeyValue();
    try (RecordReaderIterator<InternalRow> rows =
        new RecordReaderIterator<>(table.newRead().forceKeepDelete().createReader(split))) {
      while (rows.hasNext()) {
        InternalRow row = rows.next();
        if (row.getRowKind().isRetract()) {
          keys.setRecord(row);
          record.replace(
              keys.trimmedPrimaryKey(), KeyValue.UNKNOWN_SEQUENCE, row.getRowKind(), row);
          records.write(keys.partition(), keys.bucket(), record);
        }
      }
    }
  }
}
