package dev.paimonscan.write;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.write.internal.SafeWrites;
import dev.paimonscan.write.internal.buckets.BucketLayout;
import java.util.Collections;
import java.util.List;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bucket counts per partition with no engine. */
class BucketCountsTest extends BucketCountScenarios {
  private BinaryRow one() {
    return table.newSnapshotReader().partitions().get(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "write-only=true write.sequence-number-init-mode=snapshot"})
  void eachRowGetsItsPartitionsCountWhateverBucketItIsGiven(String options) throws Exception {
    FileStoreTable counted = SafeWrites.withCounts(table.copy(Tables.options("a=b", options)));
    try (TableWriteImpl<?> write = counted.newWrite("job")) {
      write.write(Tables.row("+I(1,3,999)"), 7);
      write.write(Tables.row("+I(2,3,999)"));
      commit(counted, write.prepareCommit(true, 1));
    }
    assertEquals("[(1,0,0), (1,3,999), (2,3,999)]", BothReaders.read(table).toString());
    assertEquals("[p1/1, p2/64]", counts());
  }

  @Test
  void enginesShuffleByACountThatDividesAll() throws Exception {
    overwrite(table, 24, "+I(1,0,0)");
    FileStoreTable counted = SafeWrites.withCounts(table);
    assertEquals(8, counted.coreOptions().bucket());
    assertEquals(8, counted.copy(Tables.options("a=b")).bucketSpec().getNumBuckets());
    assertEquals("64", counted.copy(counted.schema()).options().get("bucket"));
    assertEquals(guarded, counted);
    assertEquals(guarded.hashCode(), counted.hashCode());
  }

  @Test
  void anOverwriteGivesTheTablesCount() throws Exception {
    BatchWriteBuilder builder = ExactWriteBuilder.batch(table).withOverwrite();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.write(Tables.row("+I(1,3,1)"), 0);
      commit.commit(write.prepareCommit());
    }
    commit(table, prepare(table, "+I(1,3,2)"));
    assertEquals("[(1,3,2)]", rows());
    assertEquals("[p1/64]", counts());
  }

  @Test
  void aStaleWriterIsStoppedAlsoAtABucketThatACompactionOpened() throws Exception {
    FileStoreTable stale = SafeWrites.withCounts(table);
    overwrite(table, 64, "+I(1,0,0)", "+I(1,3,300)");
    try (TableWriteImpl<?> write = stale.newWrite("job")) {
      write.compact(one(), 0, false);
      write.write(Tables.row("+I(1,3,999)"));
      assertMismatch(() -> commit(stale, write.prepareCommit(true, 1)));
    }
    assertEquals(BEFORE, rows());
  }

  @Test
  void aPartitionWithTwoCountsTakesNoRowButTheOthersDo() throws Exception {
    commit(table, prepare(table, "+I(1,3,999)"));
    FileStoreTable counted = SafeWrites.withCounts(table);
    String message =
        assertThrows(IllegalStateException.class, () -> prepare(counted, "+I(1,0,1)")).getMessage();
    assertTrue(
        message.contains("pt=1 of " + table.name() + " holds files of 1 and of 64"), message);
    commit(counted, prepare(counted, "+I(2,0,1)"));
    overwrite(guarded, 64, "+I(1,3,999)");
    assertTrue(BucketLayout.read(table).isUniform());
  }

  @Test
  void anAlteredCountStoresTheGuardWhichStopsPaimonsOwnJobs() throws Exception {
    tables.catalog.alterTable(
        Identifier.create("db", table.name()),
        SafeWrites.forAlter(
            table, Collections.singletonList(SchemaChange.setOption("bucket", "32"))),
        false);
    FileStoreTable stock = tables.reopen(table);
    List<CommitMessage> files = prepare(stock, "+I(1,3,999)");
    assertMismatch(() -> commit(stock, files));
    assertEquals(BEFORE, rows());
  }

  @Test
  void aTableWithNoPartitionsIsGuardedToo() throws Exception {
    FileStoreTable single = tables.create("id BIGINT");
    commit(single, prepare(single, "+I(3)"));
    assertMismatch(
        () -> prepare(SafeWrites.withCounts(BucketLayout.withCount(single, 64)), "+I(3)"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCompactorStampsAnEmptyBucketWithItsPartitionsCount(boolean opensFirst) throws Exception {
    overwrite(table, 16, "+I(1,0,0)");
    FileStoreTable counted = SafeWrites.withCounts(table);
    List<CommitMessage> files = prepare(counted, "+I(1,3,300)");
    int bucket = files.get(0).bucket();
    try (TableWriteImpl<?> compactor = guarded.newWrite("compactor")) {
      if (opensFirst) {
        compactor.compact(one(), bucket, false);
      }
      commit(counted, files);
      compactor.notifyNewFiles(
          table.snapshotManager().latestSnapshotId(),
          one(),
          bucket,
          ((CommitMessageImpl) files.get(0)).newFilesIncrement().newFiles());
      compactor.compact(one(), bucket, true);
      commit(guarded, compactor.prepareCommit(true, 1));
    }
    assertEquals(Snapshot.CommitKind.COMPACT, table.latestSnapshot().get().commitKind());
    assertEquals(2, table.newSnapshotReader().bucketEntries().size());
    assertEquals("[p1/16]", counts());
    assertEquals(BEFORE, rows());
  }
}
