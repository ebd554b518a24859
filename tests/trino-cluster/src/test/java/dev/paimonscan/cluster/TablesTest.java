package dev.paimonscan.cluster;

import static dev.paimonscan.cluster.Cluster.FOLDER;
import static dev.paimonscan.cluster.Cluster.NATIVE;
import static dev.paimonscan.cluster.Cluster.NATIVE_OFF;
import static dev.paimonscan.cluster.Cluster.TRINO;
import static dev.paimonscan.cluster.Cluster.expect;
import static dev.paimonscan.cluster.Cluster.fails;
import static dev.paimonscan.cluster.Cluster.natively;
import static dev.paimonscan.cluster.Cluster.run;
import static dev.paimonscan.cluster.Writer.row;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.cluster.Cluster.Result;
import io.trino.Session;
import io.trino.transaction.TransactionId;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Names, types, versions and refusals. */
class TablesTest {
  private static final String[] KEYED = {"primary-key=k", "bucket=1", "write-only=true"};
  private static Writer db;

  @BeforeAll
  static void connect() throws Exception {
    db = new Writer("db");
  }

  @Test
  void showsNamesInAnyCaseAndComments() throws Exception {
    Writer shop = new Writer("Shop");
    shop.catalog.createTable(
        shop.name("Orders"),
        Writer.schema("Day DATE", "bucket=1")
            .column("Id", DataTypes.INT(), "the key")
            .primaryKey("Day", "Id")
            .partitionKeys("Day")
            .comment("it's sold")
            .build(),
        false);
    shop.commit("Orders", row(1, 7));
    shop.table("Orders").createTag("first");
    shop.table("Orders").createBranch("Audit", "first");
    assertTrue(run(NATIVE, "SHOW SCHEMAS").rows().contains("shop"));
    assertEquals(List.of("orders"), run(NATIVE, "SHOW TABLES FROM shop").rows());
    assertEquals(
        "CREATE TABLE paimon.shop.orders ( day date NOT NULL, id integer NOT NULL COMMENT 'the key' ) COMMENT 'it''s sold' WITH ( partitioned_by = ARRAY['Day'], primary_key = ARRAY['Day','Id'] )",
        run(NATIVE, "SHOW CREATE TABLE shop.orders").rows().getFirst().replaceAll("\\s+", " "));
    assertEquals(
        List.of("day", "id"),
        run(
                NATIVE,
                "SELECT column_name FROM information_schema.columns WHERE table_schema = 'shop'")
            .sorted());
    assertEquals(
        List.of("it's sold"),
        run(
                NATIVE,
                "SELECT comment FROM system.metadata.table_comments WHERE catalog_name = 'paimon' AND schema_name = 'shop'")
            .rows());
    expect("paimon", "SELECT id FROM shop.\"orders$branch_audit\" WHERE id = 7", "7");
    assertEquals(
        List.of("1"),
        run(
                NATIVE,
                "SELECT value FROM sys.all_table_options WHERE table_name = 'Orders' AND key = 'bucket'")
            .rows());
    for (String missing :
        List.of(
            "shop.gone",
            "shop.\"orders$nothing\"",
            "shop.\"orders$branch_gone\"",
            "shop.\"orders$a$b$c\"")) {
      fails(NATIVE, "SELECT * FROM " + missing, "does not exist");
    }
  }

  @Test
  void travelsToSnapshotsTagsBranchesAndTimes() throws Exception {
    db.create("past", "k INT; v STRING", KEYED);
    db.commit("past", row(1, "one"));
    db.table("past").createTag("Monday");
    db.table("past").createBranch("fix", "Monday");
    db.commit("past$branch_fix", row(1, "fixed"));
    db.catalog.alterTable(db.name("past"), SchemaChange.addColumn("w", DataTypes.INT()), false);
    expect("paimon", "SELECT * FROM past", "1 one null");
    db.commit("past", row(1, "two", 2));
    Instant first = Instant.ofEpochMilli(db.table("past").snapshot(1).timeMillis());
    String local =
        LocalDateTime.ofInstant(first, NATIVE.getTimeZoneKey().getZoneId())
            .toString()
            .replace('T', ' ');
    for (String version :
        List.of(
            "VERSION AS OF 1",
            "VERSION AS OF 'Monday'",
            "TIMESTAMP AS OF from_iso8601_timestamp('" + first + "')",
            "TIMESTAMP AS OF TIMESTAMP '" + local + "'")) {
      expect("paimon", "SELECT * FROM past FOR " + version, "1 one");
    }
    expect("paimon", "SELECT * FROM past FOR VERSION AS OF 'fix'", "1 fixed");
    expect("paimon", "SELECT * FROM \"past$branch_fix\" FOR VERSION AS OF 'main'", "1 two 2");
    expect(
        "paimon",
        "SELECT a.v, b.v FROM past a JOIN past FOR VERSION AS OF 1 b ON a.k = b.k",
        "two one");
    expect("paimon", "SELECT snapshot_id FROM \"past$snapshots\"", "1", "2");
    expect("paimon", "SELECT rowkind, v FROM \"past$audit_log\"", "+I two");
    fails(NATIVE, "SELECT * FROM past FOR VERSION AS OF 9", "9");
    fails(NATIVE, "SELECT * FROM past FOR VERSION AS OF '../x'", "has no tag or branch");
    fails(
        NATIVE,
        "SELECT * FROM past FOR TIMESTAMP AS OF DATE '2001-01-01'",
        "earlier than or equal to");
  }

  @Test
  void aNameIsNeverAPath() throws Exception {
    Writer other =
        new Writer(Map.of("warehouse", Cluster.FOLDER.resolve("other").toString()), "db");
    other.create("hidden", "k INT");
    other.commit("hidden", row(1));
    db.create("near", "k INT");
    for (String name :
        List.of(
            "db.\"" + Cluster.FOLDER.resolve("other/db.db/hidden") + "\"",
            "db.\"../../other/db.db/hidden\"",
            "\"../other/db\".hidden",
            "db.\"../db.db/near\"",
            "db.\"..\"",
            "db.\"$snapshots\"",
            "db.\"near$branch_\"")) {
      fails(NATIVE, "SELECT * FROM " + name, "does not exist");
    }
  }

  @Test
  void aCatalogCreatesNoWarehouseAndShowsNoOptions() {
    Path typo = Cluster.FOLDER.resolve("typo");
    Cluster.TRINO.createCatalog("lost", "paimon_scan", Map.of("warehouse", typo.toString()));
    fails(NATIVE, "SELECT * FROM lost.db.t", "'warehouse' does not exist");
    assertTrue(Files.notExists(typo));
    // Other tests list the tables of all catalogs.
    assertTrue(typo.toFile().mkdir());
    Cluster.TRINO.createCatalog(
        "telling",
        "paimon_scan",
        Map.of("warehouse", typo.toString(), "catalog-options-table.enabled", "true"));
    fails(NATIVE, "SELECT * FROM telling.sys.catalog_options", "does not exist");
  }

  @Test
  void testsAndOrdersByTheTrackingColumns() throws Exception {
    for (String evolves : List.of("false", "true")) {
      db.create(
          "tracked_" + evolves,
          "k INT",
          "row-tracking.enabled=true",
          "data-evolution.enabled=" + evolves);
      db.commit("tracked_" + evolves, row(1), row(2));
      db.commit("tracked_" + evolves, row(3));
      String query = "SELECT k FROM \"tracked_" + evolves + "$row_tracking\" ";
      expect("paimon", query + "WHERE _row_id = 1", "2");
      expect("paimon", query + "WHERE _sequence_number = 2", "3");
      expect("paimon", query + "ORDER BY _row_id DESC LIMIT 1", "3");
    }
  }

  @Test
  void paimonsOrcReaderLosesNoRowByAFilter() throws Exception {
    db.create("emoji", "k INT; s STRING; d DATE", "file.format=orc");
    db.commit("emoji", row(1, "\uD83D\uDE00", (int) LocalDate.of(1582, 10, 4).toEpochDay()));
    expect("paimon", "SELECT k FROM emoji WHERE s > U&'\\FFFD'", "1");
    expect("paimon", "SELECT k FROM emoji WHERE d = DATE '1582-10-04'", "1");
  }

  @Test
  void aQuerysVersionOverrulesTheTables() throws Exception {
    db.create("latest", "k INT", "scan.mode=latest");
    db.commit("latest", row(1));
    db.commit("latest", row(2));
    expect("paimon", "SELECT k FROM latest FOR VERSION AS OF 1", "1");
  }

  /** A transaction shows between its statements what a query needs between its scans. */
  @Test
  void aTransactionKeepsItsSnapshots() throws Exception {
    db.create("moving", "k INT; v STRING", KEYED);
    db.create("empty", "k INT; v STRING", KEYED);
    db.create("paired", "k INT; v STRING", "partition=k");
    db.table("paired").createBranch("old");
    db.catalog.alterTable(
        db.name("paired"), SchemaChange.setOption("scan.fallback-branch", "old"), false);
    db.commit("moving", row(1, "before"));
    db.commit("paired", row(1, "main"));
    db.commit("paired$branch_old", row(1, "hidden"), row(2, "old"));
    String all =
        "SELECT v FROM moving UNION ALL SELECT v FROM empty UNION ALL SELECT v FROM paired";
    TransactionId id = TRINO.getTransactionManager().beginTransaction(false);
    Session inside =
        Session.builder(NATIVE).setClientTransactionSupport().setTransactionId(id).build();
    assertEquals(List.of("before", "main", "old"), run(inside, all).sorted());
    for (String table : List.of("moving", "empty", "paired", "paired$branch_old")) {
      db.commit(table, row(table.length(), "after"));
    }
    assertEquals(List.of("before", "main", "old"), run(inside, all).sorted());
    assertEquals(List.of("before"), run(inside, "SELECT v FROM \"moving$audit_log\"").rows());
    TRINO.getTransactionManager().asyncCommit(id).get();
    assertEquals(7, natively(all).rows().size());
  }

  @Test
  void seesATableThatWasCreatedAgain() throws Exception {
    db.create("again", "k INT; v STRING", KEYED);
    db.commit("again", row(1, "old"));
    expect("paimon", "SELECT * FROM again", "1 old");
    db.catalog.dropTable(db.name("again"), false);
    db.create("again", "name STRING");
    db.commit("again", row("new"));
    expect("paimon", "SELECT * FROM again", "new");
  }

  @Test
  void fitsStoredValuesToTrinosTypes() throws Exception {
    db.create(
        "loose",
        "c CHAR(3); t TIME; second TIMESTAMP(0); zoned TIMESTAMP(9) WITH LOCAL TIME ZONE",
        "file.format=orc");
    db.commit(
        "loose",
        row(
            "é ",
            1001,
            Timestamp.fromEpochMillis(-1001),
            Timestamp.fromEpochMillis(-2001, 999_999)));
    expect(
        "paimon",
        "SELECT c = 'é', length(c), t, second, zoned FROM loose",
        "true 3 00:00:01.001 1969-12-31T23:59:58 1969-12-31T23:59:57.999999999Z[UTC]");
    db.create("overlong", "s VARCHAR(2)");
    db.commit("overlong", row("long"));
    expect("paimon", "SELECT s FROM overlong WHERE s = 'long'", "long");
    db.catalog.createTable(
        db.name("misfits"),
        Writer.schema("c CHAR(1)", "file.format=avro")
            .column("m", DataTypes.MAP(DataTypes.INT(), DataTypes.INT()))
            .build(),
        false);
    db.commit("misfits", row("long", new GenericMap(Collections.singletonMap(null, 1))));
    for (Session session : List.of(NATIVE, NATIVE_OFF)) {
      fails(session, "SELECT c FROM misfits", "longer than its type");
      fails(session, "SELECT m FROM misfits", "NULL key");
    }
  }

  @Test
  void paimonReadsWhatTheLibraryCannot() throws Exception {
    db.create("starved", "k INT; v STRING", "primary-key=k", "bucket=1", "paimon-scan.memory=1 b");
    db.commit("starved", row(1, "a"), row(2, "b"));
    db.commit("starved", row(1, "b"), row(2, "c"));
    Result result = run(NATIVE, "SELECT k FROM starved WHERE v = 'b'");
    assertEquals(List.of("1"), result.rows());
    assertEquals(Map.of("fallbackSplits", 1L), result.metrics());
  }

  @Test
  void refusesWritesAndBadProperties() throws Exception {
    db.create("fixed", "k INT; v STRING", KEYED);
    db.commit("fixed", row(1, "a"));
    for (String write :
        List.of(
            "INSERT INTO fixed VALUES (2, 'b')",
            "DELETE FROM fixed",
            "UPDATE fixed SET v = 'b'",
            "TRUNCATE TABLE fixed",
            "DROP TABLE fixed",
            "ALTER TABLE fixed ADD COLUMN w int",
            "CREATE TABLE copy AS SELECT * FROM fixed",
            "CREATE SCHEMA other")) {
      fails(NATIVE, write, "This connector does not support");
    }
    expect("paimon", "SELECT * FROM fixed", "1 a");
    fails(NATIVE, "CREATE CATALOG bare USING paimon_scan", "Set 'warehouse'");
    fails(
        NATIVE,
        "CREATE CATALOG typo USING paimon_scan WITH (warehouse = '"
            + FOLDER
            + "', \"paimon-scan.memroy\" = '1 gb')",
        "did you mean 'paimon-scan.memory'");
  }
}
