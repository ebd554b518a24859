package dev.paimonscan.replace;

import static dev.paimonscan.replace.Target.NEW_KEY;
import static dev.paimonscan.replace.Target.OLD_ROWS;
import static dev.paimonscan.replace.Target.SAME_DEFINITION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.write.replace.StagedReplace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.junit.jupiter.api.Test;

/** With no lock at all, so others can come between any two steps. */
class FilesystemTest extends Scenarios {
  @Override
  Map<String, String> start() {
    return Collections.singletonMap("warehouse", "file:" + folder.resolve("warehouse"));
  }

  @Test
  void recoveringALivePublisherAtAnyStepLeavesOneWholeTable() throws Exception {
    for (Target target : targets()) {
      for (int at = 0, steps = 1; at < steps; at++) {
        Identifier name = oldTable();
        int[] count = {0};
        int here = at;
        boolean published = true;
        StagedReplace replace = target.stage(catalog, name);
        try {
          Steps.watch(
              step -> Steps.before("" + here, () -> recover(name)).accept("" + count[0]++),
              replace::publish);
        } catch (ConcurrentModificationException | IOException undone) {
          published = false;
        }
        assertEquals(published ? target.rows : asList(OLD_ROWS), tables.rows(name));
        tables.assertExpiryLeavesNothingElse(name);
        steps = published && count[0] <= at ? 0 : at + 2;
      }
    }
  }

  @Test
  void aCommitThatTakesTheSnapshotIdFirstWins() throws Exception {
    Identifier name = oldTable();
    StagedReplace replace = SAME_DEFINITION.stage(catalog, name);
    assertThrows(
        ConcurrentModificationException.class,
        () ->
            Steps.watch(
                Steps.before("create snapshot", () -> Tables.write(tables.get(name), "3|late|a")),
                replace::publish));
    assertEquals(asList("1|old|a", "2|old|b", "3|late|a"), tables.rows(name));
    tables.assertExpiryLeavesNothingElse(name);
  }

  @Test
  void soDoCommitsThatHaveExpiredThatIdAgain() throws Exception {
    Schema schema =
        Target.oldSchema()
            .option("snapshot.num-retained.min", "1")
            .option("snapshot.num-retained.max", "1")
            .build();
    Identifier name = tables.create(schema, OLD_ROWS);
    StagedReplace replace = StagedReplace.stage(catalog, name, schema);
    Tables.write(replace.table(), "7|new|a");
    Steps.Work commits =
        () -> {
          for (int id = 3; id < 6; id++) {
            Tables.write(tables.get(name), id + "|late|a");
          }
        };
    assertThrows(
        ConcurrentModificationException.class,
        () -> Steps.watch(Steps.before("create intent", commits), replace::publish));
    assertEquals(
        asList("1|old|a", "2|old|b", "3|late|a", "4|late|a", "5|late|a"), tables.rows(name));
    assertEquals(Collections.emptyList(), recover(name));
  }

  @Test
  void aTableThatStoresABranchIsRefused() throws Exception {
    Identifier name = oldTable();
    tables.get(name).createBranch("b");
    tables.stock.alterTable(name, SchemaChange.setOption("branch", "b"), false);
    assertRefused("option branch", () -> NEW_KEY.stage(tables.stock, name));
  }

  @Test
  void aCommitThatSlipsPastTheLastCheckIsReplacedWithTheRest() throws Exception {
    Identifier name = oldTable();
    Steps.watch(
        Steps.before("create schema", () -> Tables.write(tables.get(name), "3|late|a")),
        NEW_KEY.stage(catalog, name)::publish);
    assertEquals(NEW_KEY.rows, tables.rows(name));
    tables.assertExpiryLeavesNothingElse(name);
  }

  @Test
  void aJournalOfANewerReleaseIsLeftAlone() throws Exception {
    Identifier name = oldTable();
    NEW_KEY.stage(catalog, name);
    Path table = folder.resolve("warehouse/db.db/" + name.getObjectName());
    try (Stream<Path> files = Files.walk(table)) {
      Path journal = files.filter(file -> file.endsWith("replace.json")).findFirst().get();
      Files.write(journal, "{\"version\":2}".getBytes(UTF_8));
    }
    String message = assertThrows(IOException.class, () -> recover(name)).getMessage();
    assertTrue(message.contains("needs a newer paimon-scan"), message);
  }
}
