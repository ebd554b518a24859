package dev.paimonscan.replace;

import static dev.paimonscan.replace.Tables.assertFails;
import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.apache.paimon.types.DataTypes.INT;
import static org.apache.paimon.types.DataTypes.STRING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.paimonscan.compat.Release;
import dev.paimonscan.write.replace.StagedReplace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.StreamTableScan;
import org.junit.jupiter.api.Test;

/** Our handles never read the rows of one definition through the columns of another. */
abstract class ReaderScenarios extends OnACatalog {
  ReaderScenarios(Scenarios on) {
    super(on);
  }

  @Test
  void aStreamFromBeforeReadsTheOldRowsAndThenFails() throws Exception {
    Identifier name = tables.create(keyed("v").build(), "1|10");
    ReadBuilder builder = load(name).newReadBuilder();
    StreamTableScan stream = builder.newStreamScan();
    assertEquals(singletonList("1|10"), Tables.rows(builder, stream.plan()));
    Tables.write(tables.get(name), "2|20");
    stage(name, keyed("w"), "3|30").publish();
    assertEquals(singletonList("2|20"), Tables.rows(builder, stream.plan()));
    assertFails("was replaced", stream::plan);
    assertFails("was replaced", stream::plan);
  }

  @Test
  void changesAreReadOnOneSideOnly() throws Exception {
    Identifier name = tables.create(keyed("v").build(), "1|10");
    Tables.write(tables.get(name), "2|20");
    stage(name, keyed("w"), "3|30").publish();
    long last = tables.get(name).snapshotManager().latestSnapshotId();
    Tables.write(tables.get(name), "4|40");
    FileStoreTable table = load(name);

    assertEquals(singletonList("4|40"), between(table, last, last + 1));
    assertFails("one side of the replace", () -> between(table, 1, last + 1));
    ReadBuilder builder = table.newReadBuilder();
    StreamTableScan resumed = builder.newStreamScan();
    resumed.restore(2L);
    assertFails("one side of the replace", resumed::plan);
    resumed.restore(3L);
    assertEquals(singletonList("4|40"), Tables.rows(builder, resumed.plan()));
  }

  private static List<String> between(Table table, long from, long to) throws IOException {
    return Tables.rows(table.copy(singletonMap("incremental-between", from + "," + to)));
  }

  @Test
  void aCopyTravelsWithTheOptionsOfThenInEitherDirection() throws Exception {
    Identifier name = tables.create(keyed("v").option("merge-engine", "partial-update").build());
    Tables.write(tables.get(name), "1|10");
    Tables.write(tables.get(name), "1|null");
    FileStoreTable early = load(name);
    stage(name, Schema.newBuilder().column("n", STRING()), "new").publish();
    FileStoreTable table = load(name);
    // As Flink hands them over.
    Map<String, String> all = new HashMap<>(table.options());
    all.put("scan.snapshot-id", "2");
    assertEquals(singletonList("1|10"), Tables.rows(table.copy(all)));
    assertEquals(singletonList("1|10"), Tables.rows(table.copy(all).copy(singletonMap("a", "b"))));
    String latest = table.snapshotManager().latestSnapshotId().toString();
    for (Table from : asList(early, table.copy(all))) {
      assertEquals(
          singletonList("new"), Tables.rows(from.copy(singletonMap("scan.snapshot-id", latest))));
    }
    assertFails("other side of a replace", () -> table.copy(all).newCommit("user"));
  }

  @Test
  void theLatestSchemaIsTakenAcrossAnAlterButNotAReplace() throws Exception {
    Identifier name = tables.create(keyed("v").build(), "1|10");
    FileStoreTable early = load(name);
    tables.stock.alterTable(name, SchemaChange.addColumn("more", INT()), false);
    assertEquals(singletonList("1|10|null"), Tables.rows(early.copyWithLatestSchema()));
    StagedReplace replace = StagedReplace.stage(catalog, name, keyed("w").build());
    Steps.Work look = () -> assertEquals(singletonList("1|10|null"), tables.rows(name));
    Steps.watch(Steps.before("create barrier", look), replace::publish);
    assertFails("was replaced", early::copyWithLatestSchema);
    assertEquals(singletonList("1|10"), Tables.rows(early));
  }

  @Test
  void aBranchFromAnySnapshotOfAReplaceIsReadAndWritten() throws Exception {
    assumeTrue(Release.host() != Release.V0_9, "Paimon 0.9 gives a branch one schema");
    Identifier name = tables.create(keyed("v").build(), "1|10");
    stage(name, keyed("w"), "2|20").publish();
    FileStoreTable table = load(name);
    List<String> tags = new ArrayList<>(table.tagManager().allTagNames());
    for (long id = 2; id <= table.snapshotManager().latestSnapshotId(); id++) {
      table.createTag("t" + id, id);
      tags.add("t" + id);
    }
    assertEquals(4, tags.size());
    for (String tag : tags) {
      table.createBranch("of-" + tag.substring(0, 2), tag);
      FileStoreTable branch = table.switchToBranch("of-" + tag.substring(0, 2));
      Tables.write(branch, "3|30");
      assertEquals(asList(tag.equals("t2") ? "1|10" : "2|20", "3|30"), Tables.rows(branch));
    }
  }
}
