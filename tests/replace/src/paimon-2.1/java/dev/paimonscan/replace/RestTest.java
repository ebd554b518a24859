package dev.paimonscan.replace;

import static dev.paimonscan.replace.Target.NEW_KEY;
import static dev.paimonscan.replace.Target.OLD_ROWS;
import static dev.paimonscan.replace.Target.SAME_DEFINITION;
import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.paimonscan.compat.Release;
import dev.paimonscan.servers.RestServer;
import dev.paimonscan.write.replace.ReplaceSafeTables;
import dev.paimonscan.write.replace.StagedReplace;
import dev.paimonscan.write.replace.internal.schemas.Pins;
import java.io.IOException;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Here the steps that count are calls to the server, which are watched on its side. */
class RestTest extends Scenarios {
  private RestServer server;

  @Override
  Map<String, String> start() throws Exception {
    server = new RestServer(folder);
    return server.catalogOptions();
  }

  @Override
  void stop() throws Exception {
    server.close();
  }

  @Override
  List<Target> targets() {
    return asList(SAME_DEFINITION, NEW_KEY);
  }

  @Nested
  class SafeWrites extends SafeWritesScenarios {
    SafeWrites() {
      super(RestTest.this);
    }
  }

  @Nested
  class Writers extends WriterScenarios {
    Writers() {
      super(RestTest.this);
    }
  }

  @Nested
  class Rollbacks extends RollbackScenarios {
    Rollbacks() {
      super(RestTest.this);
    }
  }

  @Nested
  class Parity extends ParityScenarios {
    Parity() {
      super(RestTest.this);
    }
  }

  @AfterEach
  void stopWatching() {
    server.beforeEachChange(call -> {});
  }

  @Override
  void watchEveryStep(Steps.Work look, Steps.Work work) throws Exception {
    List<Throwable> failures = new ArrayList<>();
    watchCalls(
        call -> {
          try {
            look.run();
          } catch (Exception | AssertionError failure) {
            failures.add(failure);
          }
        });
    work.run();
    stopWatching();
    assertEquals(new ArrayList<>(), failures);
  }

  @Override
  void publishUntilPinned(StagedReplace replace) throws Exception {
    boolean[] pinned = {false};
    watchCalls(
        call -> {
          failIf(pinned[0] && call.endsWith("/commit"));
          pinned[0] |= call.endsWith("/replace");
        });
    try {
      replace.publish();
    } finally {
      stopWatching();
    }
  }

  @Test
  void aKillBeforeAnyCallLeavesOneWholeTable() throws Exception {
    List<String> calls = new ArrayList<>();
    StagedReplace rehearsal = NEW_KEY.stage(catalog, oldTable());
    watchCalls(calls::add);
    rehearsal.publish();
    stopWatching();
    assertTrue(calls.size() >= 6, calls::toString);
    assertEveryKillAtTheServerRecovers(calls.size(), "");
  }

  @Test
  void whatTheFirstReleaseLeftAtAnyStepRecovers() throws Exception {
    assumeTrue(Release.host() == Release.V2_1);
    assertEveryKillRecovers(targets(), FIRST_RELEASE);
    assertEveryKillAtTheServerRecovers(8, FIRST_RELEASE);
  }

  private void assertEveryKillAtTheServerRecovers(int calls, String release) throws Exception {
    List<Identifier> names = new ArrayList<>();
    List<String> arguments = new ArrayList<>();
    for (int i = 0; i < calls; i++) {
      names.add(oldTable());
      arguments.add(names.get(i).getObjectName() + ":NEW_KEY");
    }
    int[] seen = new int[names.size()];
    CountDownLatch held = new CountDownLatch(names.size());
    CountDownLatch killed = new CountDownLatch(1);
    server.beforeEachChange(
        call -> {
          for (int i = 0; i < names.size(); i++) {
            if (call.contains(names.get(i).getObjectName()) && seen[i]++ == i) {
              held.countDown();
              Steps.before("", killed::await).accept("");
              failIf(true);
            }
          }
        });
    Process publisher = startPublisher(arguments, release);
    try {
      assertTrue(held.await(2, TimeUnit.MINUTES));
    } finally {
      publisher.destroyForcibly().waitFor();
      stopWatching();
      killed.countDown();
    }
    for (int i = 0; i < names.size(); i++) {
      List<String> rows = tables.rows(names.get(i));
      assertWhole(NEW_KEY, rows);
      assertRecovers(names.get(i), rows, "before call " + i);
    }
  }

  @Test
  void aServerThatFailsAfterItsTruncateLosesNoRow() throws Exception {
    Identifier name = oldTable();
    StagedReplace replace = NEW_KEY.stage(catalog, name);
    Table onStorage = tables.get(name);
    Steps.Work truncate =
        () -> {
          try (BatchTableCommit commit =
              FileStoreTableFactory.create(onStorage.fileIO(), tables.get(name).location())
                  .newCommit("replace-table-1")) {
            commit.truncateTable();
          }
          failIf(true);
        };
    watchCalls(call -> Steps.before("replace", truncate).accept(call.replaceAll(".*/", "")));
    assertThrows(IOException.class, replace::publish);
    assertEquals(asList(OLD_ROWS), tables.rows(name));
    Tables.write(tables.get(name), "3|late|a");
    assertEquals(3, tables.rows(name).size());
  }

  @Test
  void commitsOnBothSidesOfEachTruncateSurviveAndSoDoTheOldRows() throws Exception {
    Identifier name = oldTable();
    Table early = tables.get(name);
    StagedReplace replace = NEW_KEY.stage(catalog, name);
    int[] id = {3};
    Steps.Work append = () -> Tables.write(early, id[0]++ + "|late|a");
    Steps.Work overwrite =
        () -> {
          BatchWriteBuilder builder = early.newBatchWriteBuilder().withOverwrite();
          builder.newCommit().commit(Tables.files(builder, "9|over|b"));
        };
    boolean[] rolledBack = {false};
    watchCalls(
        call -> {
          String verb = call.replaceAll(".*/", "");
          Steps.before("replace", append).accept(verb);
          if (verb.equals("rollback") && !rolledBack[0]) {
            rolledBack[0] = true;
            Steps.before(verb, overwrite).accept(verb);
          }
        });
    assertThrows(ConcurrentModificationException.class, replace::publish);
    // The overwrite has made the rollback miss its precondition.
    assertRecoversTo(name, asList("1|old|a", "3|late|a", "4|late|a", "9|over|b"));
  }

  @Test
  void aKillWhileALateCommitIsMadeAgainLosesAndRepeatsNothing() throws Exception {
    Schema impatient = Target.oldSchema().option("commit.max-retries", "0").build();
    Identifier name = tables.create(impatient, OLD_ROWS);
    Table early = tables.get(name);
    StagedReplace replace = NEW_KEY.stage(catalog, name);
    assertThrows(IOException.class, () -> publishUntilPinned(replace));
    Tables.write(early, "3|late|a");
    Tables.write(early, "4|late|a");
    // Each recovery gets one call further than the one before.
    for (boolean recovered = false; !recovered; ) {
      int[] calls = {0};
      watchCalls(call -> failIf(calls[0]++ > 0 && !call.endsWith("/replace")));
      try {
        recover(name);
        recovered = true;
      } catch (IOException stopped) {
        assertTrue(calls[0] > 1, stopped::toString);
      }
    }
    assertRecoversTo(name, asList("1|old|a", "2|old|b", "3|late|a", "4|late|a"));
  }

  private void assertRecoversTo(Identifier name, List<String> rows) throws Exception {
    stopWatching();
    recover(name);
    assertEquals(rows, tables.rows(name));
    FileStoreTable table = (FileStoreTable) ReplaceSafeTables.load(catalog, name);
    assertFalse(Pins.separate(table.schemaManager(), 0, table.schema().id()));
    table.tagManager().allTagNames().forEach(table::deleteTag);
    ExpireConfig all = ExpireConfig.builder().snapshotRetainMin(1).snapshotRetainMax(1).build();
    assertTrue(table.newExpireSnapshots().config(all).expire() > 0);
    assertEquals(rows, Tables.rows(table));
  }

  @Test
  void anAlterBetweenThePinAndTheReplaceWins() throws Exception {
    Identifier name = oldTable();
    StagedReplace replace = NEW_KEY.stage(catalog, name);
    Consumer<String> alter =
        Steps.before(
            "replace",
            () -> tables.stock.alterTable(name, SchemaChange.setOption("note", "kept"), false));
    watchCalls(call -> alter.accept(call.replaceAll(".*/", "")));
    assertThrows(ConcurrentModificationException.class, replace::publish);
    assertEquals("kept", tables.get(name).options().get("note"));
    assertEquals(asList(OLD_ROWS), tables.rows(name));
    Tables.write(tables.get(name), "3|late|a");
    assertEquals(3, tables.rows(name).size());
  }

  @Test
  void stockReplaceFailsTheTestOfRacingReaders() throws Exception {
    Identifier name = oldTable();
    Table early = ReplaceSafeTables.load(catalog, name);
    tables.stock.replaceTable(name, NEW_KEY.schema(), false);
    assertThrows(AssertionError.class, () -> assertWhole(NEW_KEY, tables.rows(name)));
    assertThrows(AssertionError.class, () -> assertWhole(NEW_KEY, Tables.rows(early)));
  }

  /** The calls that the hook makes itself are not watched. */
  private void watchCalls(Consumer<String> hook) {
    AtomicBoolean inside = new AtomicBoolean();
    server.beforeEachChange(
        call -> {
          if (inside.compareAndSet(false, true)) {
            try {
              hook.accept(call);
            } finally {
              inside.set(false);
            }
          }
        });
  }
}
