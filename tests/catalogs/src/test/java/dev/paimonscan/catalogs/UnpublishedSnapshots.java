package dev.paimonscan.catalogs;

import static dev.paimonscan.catalogs.Warehouse.KEYED;
import static dev.paimonscan.catalogs.Warehouse.withSystemTables;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.paimonscan.servers.RestServer;
import dev.paimonscan.table.ScanPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;

/**
 * Scenarios in which storage is ahead of a catalog that keeps the snapshots. The right answer is
 * the one that Paimon gave before storage got ahead.
 */
final class UnpublishedSnapshots {
  private static final String[] SCANNED = {
    "", "$audit_log", "$ro", "$files", "$partitions", "$buckets", "$manifests", "$snapshots"
  };

  private final RestServer server;
  private final Warehouse warehouse;
  private final Reads reads;

  private UnpublishedSnapshots(RestServer server, Warehouse warehouse, Reads reads) {
    this.server = server;
    this.warehouse = warehouse;
    this.reads = reads;
  }

  static void plan(RestServer server, Warehouse warehouse, Reads reads) {
    UnpublishedSnapshots all = new UnpublishedSnapshots(server, warehouse, reads);
    reads.scenario("unpublished snapshots of both branches do not show", all::ahead);
    reads.scenario("unpublished by a rollback that left the files", all::pointerMovedBack);
    reads.scenario("unpublished after a rollback that deleted the files", all::rolledBack);
    reads.scenario("unpublished first snapshots leave the table empty", all::nothingPublished);
    reads.scenario("unpublished snapshots end an open range", all::openRange);
    reads.scenario("unpublished snapshots are out of every option's reach", all::options);
    reads.scenario("a rollback and a commit after planning do not show", all::idTakenAgain);
  }

  private void ahead() throws Exception {
    Map<Query, List<String>> published = fill("ahead");
    getAhead(warehouse.onStorage("ahead"), warehouse.onStorage("ahead$branch_old"));
    published.forEach(reads::expect);
    reads.expect(warehouse.read("ahead"), "p k v", "a 1 main", "b 2 old");
  }

  private void pointerMovedBack() throws Exception {
    Map<Query, List<String>> published = fill("moved");
    FileStoreTable main = warehouse.table("moved");
    FileStoreTable old = warehouse.table("moved$branch_old");
    Snapshot ofMain = main.snapshotManager().latestSnapshot();
    Snapshot ofOld = old.snapshotManager().latestSnapshot();
    getAhead(main, old);
    server.controls().setTableSnapshot(Warehouse.id("moved"), ofMain, 0, 0, 0, 0);
    server.controls().setTableSnapshot(Warehouse.id("moved$branch_old"), ofOld, 0, 0, 0, 0);
    published.forEach(reads::expect);
  }

  private void rolledBack() throws Exception {
    Map<Query, List<String>> published = fill("rolled");
    warehouse.commit("rolled", "b 2 undone");
    warehouse.table("rolled").rollbackTo(2);
    getAhead(warehouse.onStorage("rolled"), warehouse.onStorage("rolled$branch_old"));
    published.forEach(reads::expect);
  }

  private void nothingPublished() throws Exception {
    warehouse.createWithFallback("nothing", KEYED);
    Map<Query, List<String>> published = answers(everyTable("nothing"));
    // The first commit makes a folder, which changes the time that $branches shows.
    published.keySet().removeIf(query -> query.toString().endsWith("$branches"));
    getAhead(warehouse.onStorage("nothing"), warehouse.onStorage("nothing$branch_old"));
    published.forEach(reads::expect);
    reads.expect(warehouse.read("nothing"), "p k v");
    for (String system : SCANNED) {
      for (String option :
          new String[] {
            "scan.snapshot-id=1",
            "scan.tag-name=ahead",
            "scan.timestamp-millis=" + Long.MAX_VALUE,
            "scan.mode=compacted-full",
            "incremental-between=0,1",
            "incremental-between-timestamp=1," + Long.MAX_VALUE
          }) {
        refusedOr(
            warehouse.read("nothing" + system).with(option),
            warehouse.read("nothing" + system).paimonRows().subList(0, 1));
      }
    }
  }

  private void openRange() throws Exception {
    String range = EveryKindOfRead.fillUnrelatedBranches(warehouse, "open");
    Warehouse.commit(warehouse.onStorage("open"), "b 8 ahead", "d 8 ahead", "y 8 ahead");
    Warehouse.commit(warehouse.onStorage("open$branch_old"), "e 9 ahead", "z 9 ahead");
    EveryKindOfRead.expectOpenRange(warehouse, reads, "open", range);
  }

  private void options() throws Exception {
    FileStoreTable table = warehouse.create("pinned", KEYED);
    table.createBranch("old");
    warehouse.commit("pinned$branch_old", "a 1 hidden", "b 2 old");
    warehouse.commit("pinned", "a 1 main");
    table.createTag("first");
    Warehouse.compact(table, "a");
    long now = System.currentTimeMillis();
    List<Query> bounded = new ArrayList<>();
    Map<Query, List<String>> beyond = new LinkedHashMap<>();
    for (String system : SCANNED) {
      Query query = warehouse.read("pinned" + system);
      bounded.add(query.with("scan.mode=latest"));
      bounded.add(query.with("scan.mode=compacted-full"));
      bounded.add(query.with("scan.timestamp-millis=" + Long.MAX_VALUE));
      bounded.add(query.with("scan.file-creation-time-millis=1"));
      bounded.add(query.with("scan.fallback-branch=old"));
      if (!system.equals("$partitions")) {
        bounded.add(query.with("incremental-between-timestamp=1," + Long.MAX_VALUE));
      }
      List<String> published = query.paimonRows();
      for (String option :
          new String[] {
            "scan.snapshot-id=3",
            "scan.tag-name=ahead",
            "scan.version=ahead",
            "scan.version=4",
            "scan.creation-time-millis=" + now,
            "incremental-between=2,3",
            "incremental-between=first,ahead",
            "incremental-between=2,3;incremental-between-scan-mode=diff",
            "incremental-between-timestamp=" + now + "," + Long.MAX_VALUE
          }) {
        beyond.put(query.with(option), published);
      }
    }
    Map<Query, List<String>> published = answers(bounded);
    getAhead(warehouse.onStorage("pinned"), warehouse.onStorage("pinned$branch_old"));
    published.forEach(reads::expect);
    beyond.forEach(this::refusedOr);
    for (String system : SCANNED) {
      // Main has published an id that the branch has only on storage.
      reads.refused(warehouse.read("pinned" + system).with("branch=old"), "by its name");
    }
  }

  /** The catalog would now give the planned id to another commit. */
  private void idTakenAgain() throws Exception {
    FileStoreTable table = warehouse.create("again");
    warehouse.commit("again", "a 1 x");
    warehouse.commit("again", "b 2 x");
    warehouse.commit("again", "c 3 x");
    List<Query> queries = new ArrayList<>();
    withSystemTables("again").forEach(name -> queries.add(warehouse.read(name)));
    queries.add(warehouse.read("again$files").with("incremental-between=1,3"));
    answers(queries)
        .forEach(
            (query, planned) ->
                reads.onWorker(
                    query,
                    result -> {
                      if (!result.equals(planned)) {
                        Reads.fails("(NotFound|Invalid|Data): .*").accept(result);
                      }
                    }));
    table.rollbackTo(1);
    warehouse.commit("again", "y 8 other");
    warehouse.commit("again", "z 9 other");
  }

  /**
   * An option that points above the published snapshot may be refused, select nothing, or be one
   * that this table ignores.
   */
  private void refusedOr(Query query, List<String> published) {
    ScanPlan plan;
    try {
      plan = query.plan();
    } catch (Exception refusal) {
      reads.check(
          query + " is refused", () -> Reads.assertReason("(?i)snapshot|tag|published", refusal));
      return;
    }
    reads.onWorker(
        query.toString(),
        plan,
        result -> assertEquals(result.size() == 1 ? published.subList(0, 1) : published, result));
  }

  /** Publishes snapshot 2 of main and 3 of its fallback, and returns all that Paimon shows then. */
  private Map<Query, List<String>> fill(String name) throws Exception {
    String old = name + "$branch_old";
    warehouse.createWithFallback(name, KEYED);
    warehouse.commit(old, "a 1 hidden");
    warehouse.commit(old, "b 2 old");
    Warehouse.compact(warehouse.table(old), "a", "b");
    warehouse.commit(name, "a 1 main");
    Warehouse.compact(warehouse.table(name), "a");
    warehouse.table(name).createTag("published");
    warehouse.table(old).createTag("published");
    return answers(everyTable(name));
  }

  /** Two snapshots and a tag on each branch, which change every table that can change. */
  private static void getAhead(FileStoreTable main, FileStoreTable old) throws Exception {
    Warehouse.commit(main, "a 1 ahead", "b 2 ahead", "c 3 ahead");
    Warehouse.compact(main, "a", "c");
    main.createTag("ahead");
    Warehouse.commit(old, "b 2 ahead", "d 4 ahead");
    Warehouse.compact(old, "b", "d");
    old.createTag("ahead");
  }

  private List<Query> everyTable(String name) {
    List<Query> queries = new ArrayList<>();
    withSystemTables(name).forEach(table -> queries.add(warehouse.read(table)));
    for (String system : SCANNED) {
      queries.add(warehouse.read(name + "$branch_old" + system));
    }
    return queries;
  }

  private static Map<Query, List<String>> answers(List<Query> queries) throws Exception {
    Map<Query, List<String>> answers = new LinkedHashMap<>();
    for (Query query : queries) {
      answers.put(query, query.paimonRows());
    }
    return answers;
  }
}
