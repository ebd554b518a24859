package dev.paimonscan.write;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.write.internal.buckets.BucketLayout;
import dev.paimonscan.write.internal.buckets.GuardedTable;
import dev.paimonscan.write.internal.buckets.WritersByCount;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryRowWriter;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.utils.ExceptionUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bucket counts per partition with no engine. Partition 1 starts with two buckets of four. */
class BucketGuardsTest {
  private static final BinaryRow ONE = partition(1);
  private static final String BEFORE = "[(1,0,0), (1,3,300)]";

  private Tables tables;
  private FileStoreTable table;
  private FileStoreTable guarded;

  @BeforeEach
  void create(@TempDir File folder) throws Exception {
    tables = new Tables(folder);
    table =
        tables.create(
            "pt BIGINT, k BIGINT, v BIGINT",
            "primary-key=pt,k partition=pt bucket=4 bucket-function.type=mod",
            "bucket.per-partition-count-enabled=true");
    guarded = new GuardedTable(table, GuardedTable.Use.ROWS);
    overwrite(2, "+I(1,0,0)", "+I(1,3,300)");
  }

  private static BinaryRow partition(long value) {
    BinaryRow row = new BinaryRow(1);
    BinaryRowWriter writer = new BinaryRowWriter(row);
    writer.writeLong(0, value);
    writer.complete();
    return row;
  }

  /** As a rescale does. */
  private void overwrite(int count, String... rows) throws Exception {
    FileStoreTable counted = BucketLayout.withCount(table, count);
    try (TableWriteImpl<?> write = counted.newWrite("rescale").withIgnorePreviousFiles(true);
        TableCommitImpl commit = counted.newCommit("rescale")) {
      for (String row : rows) {
        write.write(Tables.row(row));
      }
      commit.withOverwrite(Collections.singletonMap("pt", "1")).commit(write.prepareCommit());
    }
  }

  private static List<CommitMessage> prepare(FileStoreTable through, int count, String row)
      throws Exception {
    try (TableWriteImpl<?> write = BucketLayout.withCount(through, count).newWrite("job")) {
      write.write(Tables.row(row));
      return write.prepareCommit(true, 1);
    }
  }

  private static void commit(FileStoreTable through, List<CommitMessage> files) throws Exception {
    try (TableCommitImpl commit = through.newCommit(UUID.randomUUID().toString())) {
      commit.commit(1, files);
    }
  }

  private void assertRefused(String reason, Executable action) throws Exception {
    String trace = ExceptionUtils.stringifyException(assertThrows(RuntimeException.class, action));
    assertTrue(trace.contains(reason), trace);
  }

  private String rows() throws Exception {
    return Tables.readBothWays(table).toString();
  }

  private String layout() {
    return table.store().newScan().plan().files().stream()
        .map(
            file ->
                "p" + file.partition().getLong(0) + ":" + file.bucket() + "/" + file.totalBuckets())
        .collect(Collectors.toCollection(TreeSet::new))
        .toString();
  }

  @Test
  void eachRowGoesToTheWriterOfItsPartitionsCount() throws Exception {
    WritersByCount<TableWriteImpl<?>> writers =
        new WritersByCount<>(
            guarded, BucketLayout.read(table), (own, count) -> own.newWrite("job"));
    GenericRow update = Tables.row("+I(1,3,999)");
    assertRefused("an unknown count", () -> writers.of(update, null));
    assertRefused("the count 4, but its partition has 2", () -> writers.of(update, 4));
    writers.of(update, 2).write(update, 1);
    writers.of(Tables.row("+I(2,3,999)")).write(Tables.row("+I(2,3,999)"));
    writers.ofPartition(ONE).compact(ONE, 0, true);
    List<CommitMessage> files = new ArrayList<>();
    for (TableWriteImpl<?> write : writers.all().values()) {
      files.addAll(write.prepareCommit(true, 1));
      write.close();
    }
    commit(guarded, files);
    assertEquals("[(1,0,0), (1,3,999), (2,3,999)]", rows());
    assertEquals("[p1:0/2, p1:1/2, p2:3/4]", layout());
  }

  @Test
  void eitherGuardAloneStopsAStaleWriteAndWithNeitherAKeyIsReadTwice() throws Exception {
    overwrite(4, "+I(1,0,0)", "+I(1,3,300)");
    assertRefused("previous bucket num is 4", () -> prepare(guarded, 2, "+I(1,3,999)"));
    assertRefused("changed from", () -> commit(guarded, prepare(table, 2, "+I(1,3,999)")));
    assertEquals(BEFORE, rows());

    commit(table, prepare(table, 2, "+I(1,3,999)"));
    assertEquals("[(1,0,0), (1,3,300), (1,3,999)]", rows());
    assertRefused(
        "{pt=1} of " + table.name() + " holds files of 2 and of 4", () -> BucketLayout.read(table));
    overwrite(4, "+I(1,0,0)", "+I(1,3,999)");
    assertEquals(4, BucketLayout.read(table).count(ONE));
  }

  @Test
  void filesPreparedBeforeARescaleAreRefusedAlsoOnRecovery() throws Exception {
    List<CommitMessage> files = prepare(guarded, 2, "+I(1,3,999)");
    overwrite(4, "+I(1,0,0)", "+I(1,3,300)");
    assertRefused("changed from", () -> commit(guarded, files));
    try (TableCommitImpl recovery = guarded.newCommit("job")) {
      assertRefused(
          "changed from", () -> recovery.filterAndCommit(Collections.singletonMap(1L, files)));
    }
    assertEquals(BEFORE, rows());
  }

  @Test
  void soTheyAreWhenTheRescaleLandsBetweenTwoAttempts() throws Exception {
    List<CommitMessage> files = prepare(guarded, 2, "+I(1,3,999)");
    List<Long> lostRaces = new ArrayList<>();
    FileIO racing =
        new LocalFileIO() {
          @Override
          public boolean tryToWriteAtomic(org.apache.paimon.fs.Path path, String content)
              throws IOException {
            if (path.getName().startsWith("snapshot-") && lostRaces.isEmpty()) {
              assertDoesNotThrow(() -> overwrite(4, "+I(1,0,0)", "+I(1,3,300)"));
              lostRaces.add(table.snapshotManager().latestSnapshotId());
            }
            return super.tryToWriteAtomic(path, content);
          }
        };
    FileStoreTable raced = FileStoreTableFactory.create(racing, table.location());
    assertRefused(
        "changed from", () -> commit(new GuardedTable(raced, GuardedTable.Use.ROWS), files));
    assertEquals(Collections.singletonList(table.snapshotManager().latestSnapshotId()), lostRaces);
    assertEquals(BEFORE, rows());
  }

  @Test
  void ofTwoJobsThatCreateAPartitionWithDifferentCountsTheSecondIsRefused() throws Exception {
    List<CommitMessage> first = prepare(guarded, 4, "+I(2,3,1)");
    List<CommitMessage> second = prepare(guarded, 2, "+I(2,3,2)");
    commit(guarded, first);
    assertRefused("changed from", () -> commit(guarded, second));
    assertEquals("[(1,0,0), (1,3,300), (2,3,1)]", rows());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCompactorStampsAnEmptyBucketWithItsPartitionsCount(boolean opensFirst) throws Exception {
    overwrite(2, "+I(1,0,0)");
    FileStoreTable maintained = new GuardedTable(table, GuardedTable.Use.MAINTENANCE);
    try (TableWriteImpl<?> compactor = maintained.newWrite("compactor")) {
      if (opensFirst) {
        compactor.compact(ONE, 1, false);
      }
      List<CommitMessage> files = prepare(guarded, 2, "+I(1,3,300)");
      commit(guarded, files);
      compactor.notifyNewFiles(
          table.snapshotManager().latestSnapshotId(),
          ONE,
          1,
          ((CommitMessageImpl) files.get(0)).newFilesIncrement().newFiles());
      compactor.compact(ONE, 1, true);
      commit(maintained, compactor.prepareCommit(true, 1));
    }
    assertEquals(
        Snapshot.CommitKind.COMPACT, table.snapshotManager().latestSnapshot().commitKind());
    assertEquals("[p1:0/2, p1:1/2]", layout());
    assertEquals(BEFORE, rows());
  }
}
