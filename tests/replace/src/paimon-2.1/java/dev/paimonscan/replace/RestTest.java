package dev.paimonscan.replace;

import static dev.paimonscan.replace.Target.NEW_KEY;
import static dev.paimonscan.replace.Target.OLD_ROWS;
import static dev.paimonscan.replace.Target.SAME_DEFINITION;
import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.servers.RestServer;
import dev.paimonscan.write.replace.ReplaceSafeTables;
import dev.paimonscan.write.replace.StagedReplace;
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
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.junit.jupiter.api.AfterEach;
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
    watchCalls(call -> failIf(call.endsWith("/commit")));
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

    List<Identifier> names = new ArrayList<>();
    List<String> arguments = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      names.add(oldTable());
      arguments.add(names.get(i).getObjectName() + ":NEW_KEY:-1");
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
    Process publisher = startPublisher(arguments);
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
      assertRecovers(names.get(i), rows, calls.get(i));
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
