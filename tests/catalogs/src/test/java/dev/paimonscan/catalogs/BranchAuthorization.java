package dev.paimonscan.catalogs;

import static dev.paimonscan.catalogs.Warehouse.id;
import static dev.paimonscan.catalogs.Warehouse.withSystemTables;
import static java.util.Collections.emptyList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.paimonscan.servers.RestServer;
import java.util.Arrays;
import java.util.TreeSet;

/** Scenarios of query authorization by a REST catalog, branch by branch. */
final class BranchAuthorization {
  static final String GUARDED = "query-auth.enabled=true";
  static final String DENIED = "NoPermission|Forbidden";

  private static final String[] DATA = {"", "$ro", "$audit_log"};

  private final RestServer server;
  private final Warehouse warehouse;
  private final Reads reads;

  private BranchAuthorization(RestServer server, Warehouse warehouse, Reads reads) {
    this.server = server;
    this.warehouse = warehouse;
    this.reads = reads;
  }

  static void plan(RestServer server, Warehouse warehouse, Reads reads) {
    BranchAuthorization all = new BranchAuthorization(server, warehouse, reads);
    reads.scenario("authorization is asked for each branch that contributes", all::allowed);
    reads.scenario("authorization denied on the fallback", all::fallbackDenied);
    reads.scenario("authorization denied on a fallback that main covers", all::fallbackCovered);
    reads.scenario("authorization denied on a fallback that cannot be listed", all::fallbackHidden);
    reads.scenario("authorization of $files", all::files);
    reads.scenario("authorization denied on main", all::mainDenied);
    reads.scenario("authorization of columns and system tables is Paimon's", all::columns);
  }

  private void allowed() throws Exception {
    fill("allowed", "b 2 old");
    for (String system : DATA) {
      Query query = warehouse.read("allowed" + system).select("p", "v");
      asks(query, "allowed", "allowed$branch_old");
      reads.expect(query, "p v", "a main", "b old");
      asks(query.where("p", "a"), "allowed");
      reads.expect(query.where("p", "a"), "p v", "a main");
    }
    asks(warehouse.read("allowed$branch_old"), "allowed$branch_old");
    withSystemTables("allowed").forEach(name -> reads.sameOutcomeAsPaimon(warehouse.read(name)));
  }

  private void fallbackDenied() throws Exception {
    fill("denied", "b 2 old");
    deny("denied$branch_old");
    for (String system : DATA) {
      Query query = warehouse.read("denied" + system).select("p", "v");
      reads.refused(query, DENIED);
      reads.refused(query.where("p", "b"), DENIED);
      // No row of the fallback matches, but its partition is selected.
      reads.refused(query.where("v", "main"), DENIED);
      reads.expect(query.where("p", "a"), "p v", "a main");
      // Main's files are all pruned, and its partition is still its own.
      reads.expect(query.where("p", "a").where("v", "hidden"), "p v");
    }
    reads.refused(warehouse.read("denied$branch_old"), DENIED);
    reads.refused(warehouse.read("denied").with("branch=old"), "load the branch by its name");
    reads.sameOutcomeAsPaimon(warehouse.read("denied$files"));
  }

  /**
   * Paimon lists the partitions that main has today, so the fallback's files show only in the past.
   * Later releases refuse the table.
   */
  private void files() throws Exception {
    fill("listed", "b 2 old");
    Query today = warehouse.read("listed$files").select("partition", "record_count");
    if (Release.HAS_MASKS) {
      reads.sameOutcomeAsPaimon(today);
      return;
    }
    warehouse.commit("listed", "b 3 main", "b 4 main");
    Query past = today.with("scan.snapshot-id=1");
    reads.expect(past, "partition record_count", "{a} 1", "{b} 1");
    reads.sameAsPaimon(warehouse.read("listed$files").with("scan.snapshot-id=1"));
    asks(past, "listed", "listed$branch_old");
    asks(past.where("partition", "{a}"), "listed");
    asks(today, "listed");

    deny("listed$branch_old");
    reads.refused(past, DENIED);
    reads.refused(past.where("partition", "{b}"), DENIED);
    reads.expect(past.where("partition", "{a}"), "partition record_count", "{a} 1");
    reads.expect(today, "partition record_count", "{a} 1", "{b} 2");
    deny("listed");
    reads.refused(today, DENIED);
  }

  private void fallbackCovered() throws Exception {
    fill("covered", "a 2 hidden");
    deny("covered$branch_old");
    for (String system : DATA) {
      Query query = warehouse.read("covered" + system).select("p", "v");
      reads.expect(query, "p v", "a main");
      asks(query, "covered");
    }
    reads.sameOutcomeAsPaimon(warehouse.read("covered$partitions"));
    if (!Release.HAS_MASKS) {
      Query files = warehouse.read("covered$files").select("partition", "record_count");
      reads.expect(files, "partition record_count", "{a} 1");
      asks(files, "covered");
    }
  }

  /** The catalog does not even tell the fallback's snapshot, so only a filter can rule it out. */
  private void fallbackHidden() throws Exception {
    fill("unlisted", "b 2 old");
    server.controls().addNoPermissionTable(id("unlisted$branch_old"));
    for (String system : DATA) {
      Query query = warehouse.read("unlisted" + system).select("p", "v");
      reads.refused(query, DENIED);
      reads.refused(query.where("p", "b"), DENIED);
      reads.expect(query.where("p", "a"), "p v", "a main");
    }
  }

  private void mainDenied() throws Exception {
    fill("closed", "b 2 old");
    deny("closed");
    for (String system : DATA) {
      reads.refused(warehouse.read("closed" + system), DENIED);
      reads.refused(warehouse.read("closed" + system).where("p", "b"), DENIED);
    }
    reads.expect(warehouse.read("closed$branch_old"), "p k v", "a 1 hidden", "b 2 old");
    withSystemTables("closed").forEach(name -> reads.sameOutcomeAsPaimon(warehouse.read(name)));
  }

  private void columns() throws Exception {
    warehouse.create("columns", GUARDED);
    warehouse.commit("columns", "a 1 secret");
    withSystemTables("columns").forEach(name -> reads.sameOutcomeAsPaimon(warehouse.read(name)));
    server.controls().addTableColumnAuth(id("columns"), Arrays.asList("p", "k"));
    Query query = warehouse.read("columns");
    reads.expect(query.select("k"), "k", "1");
    reads.refused(query, DENIED);
    reads.refused(query.select("v"), DENIED);
    reads.refused(query.select("k").where("v", "secret"), DENIED);
    reads.sameOutcomeAsPaimon(query.with("query-auth.enabled=false"));
    reads.sameOutcomeAsPaimon(warehouse.read("columns$audit_log").select("k"));
    withSystemTables("columns").forEach(name -> reads.sameOutcomeAsPaimon(warehouse.read(name)));
  }

  /** Both branches have the partition a. */
  private void fill(String name, String rowOfFallback) throws Exception {
    warehouse.createWithFallback(name, GUARDED);
    warehouse.commit(name + "$branch_old", "a 1 hidden", rowOfFallback);
    warehouse.commit(name, "a 1 main");
  }

  /** No column may be selected. */
  private void deny(String name) {
    server.controls().addTableColumnAuth(id(name), emptyList());
  }

  private void asks(Query query, String... tables) {
    reads.check(
        query + " asks for " + Arrays.toString(tables),
        () -> {
          server.takeAuthorized();
          query.plan();
          assertEquals(
              new TreeSet<>(Arrays.asList(tables)), new TreeSet<>(server.takeAuthorized()));
        });
  }
}
