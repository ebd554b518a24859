package dev.paimonscan.catalogs;

import static dev.paimonscan.catalogs.Warehouse.KEYED;
import static dev.paimonscan.catalogs.Warehouse.withSystemTables;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.HashMap;
import java.util.List;
import org.apache.paimon.Snapshot;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.stats.Statistics;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.system.SystemTableLoader;
import org.apache.paimon.types.DataTypes;

/** Scenarios for any catalog, in which the worker returns what Paimon does through the catalog. */
final class EveryKindOfRead {
  private final Warehouse warehouse;
  private final Reads reads;

  private EveryKindOfRead(Warehouse warehouse, Reads reads) {
    this.warehouse = warehouse;
    this.reads = reads;
  }

  static void plan(Warehouse warehouse, Reads reads) {
    EveryKindOfRead all = new EveryKindOfRead(warehouse, reads);
    reads.scenario("reads of a table's history equal Paimon's", all::history);
    reads.scenario("time travel over a fallback pair equals Paimon's", all::fallbackHistory);
    reads.scenario("index and row-tracking tables equal Paimon's", all::indexes);
    reads.scenario("partitions that the catalog keeps equal Paimon's", all::keptPartitions);
    reads.scenario("a table with no snapshot equals Paimon's", all::noSnapshot);
    reads.scenario("a commit after planning does not show", all::lateCommits);
    reads.scenario("a range with only a start ends at planning", all::openRange);
    reads.scenario("an ALTER with no snapshot shows", all::alterWithoutSnapshot);
    reads.scenario("options that tell of the catalog stay behind", all::privateOptions);
  }

  private void history() throws Exception {
    FileStoreTable table = warehouse.create("history", KEYED, "changelog-producer=input");
    warehouse.commit("history", "a 1 one", "a 2 one", "b 3 one");
    table.createTag("first");
    table.createBranch("side", "first");
    warehouse.commit("history$branch_side", "a 1 side", "s 9 side");
    warehouse.commit("history", "a 1 two", "-a 2 one", "c 4 two");
    Warehouse.compact(table, "a", "b");
    warehouse.alter("history", SchemaChange.addColumn("w", DataTypes.INT()));
    warehouse.commit("history", "b 3 four 4", "-c 4 two 0");
    table = warehouse.table("history");
    table.createTag("fourth");
    table.consumerManager().resetConsumer("reader", new Consumer(2));
    Snapshot latest = table.snapshotManager().latestSnapshot();
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.updateStatistics(
          new Statistics(latest.id(), latest.schemaId(), 2L, 99L, new HashMap<>()));
    }

    reads.expect(warehouse.read("history"), "p k v w", "a 1 two NULL", "b 3 four 4");
    reads.expect(warehouse.read("history").where("v", "two").select("k", "p"), "k p", "1 a");
    Query byOption = warehouse.read("history").with("branch=side");
    if (warehouse.catalog.supportsVersionManagement()) {
      // Paimon would read it at main's snapshot.
      reads.refused(byOption, "Unsupported: .*history\\$branch_side");
    } else {
      reads.sameAsPaimon(byOption);
    }
    reads.sameAsPaimon(warehouse.read("history$snapshots").where("snapshot_id", 2L));
    for (String branch : new String[] {"history", "history$branch_side"}) {
      withSystemTables(branch).forEach(name -> reads.sameAsPaimon(warehouse.read(name)));
    }
    reads.sameAsPaimon(warehouse.read("history$branch_side").with("scan.snapshot-id=1"));
    long second = warehouse.time("history", 2);
    for (String name : withSystemTables("history")) {
      // Paimon's $buckets ignores time travel.
      if (!name.endsWith("$buckets")) {
        reads.sameAsPaimon(warehouse.read(name).with("scan.snapshot-id=2"));
      }
    }
    for (String name : new String[] {"history", "history$audit_log", "history$files"}) {
      for (String option :
          new String[] {
            "scan.tag-name=first",
            "scan.version=fourth",
            "scan.timestamp-millis=" + second,
            "scan.mode=compacted-full",
            "incremental-between=1,4",
            "incremental-between=1,4;incremental-between-scan-mode=delta",
            "incremental-between-timestamp=" + second + "," + Long.MAX_VALUE
          }) {
        reads.sameAsPaimon(warehouse.read(name).with(option));
      }
    }
    reads.sameAsPaimon(
        warehouse.read("history$audit_log").with("incremental-between=first,fourth"));
    reads.sameAsPaimon(warehouse.read("history$binlog").with("incremental-between=1,4"));
    reads.sameOutcomeAsPaimon(warehouse.read("history").with("scan.tag-name=missing"));
    reads.sameOutcomeAsPaimon(warehouse.read("history$files").with("scan.snapshot-id=99"));
  }

  private void fallbackHistory() throws Exception {
    warehouse.createWithFallback("pair");
    warehouse.commit("pair$branch_old", "b 2 old", "c 3 old");
    warehouse.commit("pair", "a 1 main");
    warehouse.commit("pair$branch_old", "c 4 old");
    warehouse.commit("pair", "b 2 main");
    reads.expect(
        warehouse.read("pair").with("scan.snapshot-id=1"),
        "p k v",
        "a 1 main",
        "b 2 old",
        "c 3 old");
    for (String system : new String[] {"ro", "audit_log", "files", "partitions"}) {
      reads.sameAsPaimon(warehouse.read("pair$" + system).with("scan.snapshot-id=1"));
    }
  }

  private void indexes() throws Exception {
    warehouse.create("tracked", "row-tracking.enabled=true", "file-index.bloom-filter.columns=v");
    warehouse.commit("tracked", "a 1 x", "b 2 y");
    warehouse.commit("tracked", "a 3 z");
    for (String system : SystemTableLoader.SYSTEM_TABLES) {
      reads.sameAsPaimon(warehouse.read("tracked$" + system));
    }
    FileStoreTable table = warehouse.create("dynamic", "primary-key=p,k", "bucket=-1");
    try (BatchTableWrite write = table.newBatchWriteBuilder().newWrite();
        BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      BinaryString text = BinaryString.fromString("a");
      write.write(GenericRow.of(text, 1, text), 0);
      commit.commit(write.prepareCommit());
    }
    reads.expect(
        warehouse.read("dynamic$table_indexes").select("index_type"), "index_type", "HASH");
    reads.sameAsPaimon(warehouse.read("dynamic$table_indexes"));
  }

  private void keptPartitions() throws Exception {
    warehouse.create("kept", "metastore.partitioned-table=true");
    warehouse.commit("kept", "a 1 x", "b 2 y");
    warehouse.commit("kept", "a 3 z", "c 4 z");
    reads.sameAsPaimon(warehouse.read("kept"));
    reads.sameAsPaimon(warehouse.read("kept$partitions"));
    reads.sameAsPaimon(warehouse.read("kept$partitions").with("scan.snapshot-id=1"));
  }

  private void noSnapshot() throws Exception {
    warehouse.create("blank", KEYED);
    withSystemTables("blank").forEach(name -> reads.sameAsPaimon(warehouse.read(name)));
    warehouse.commit("blank", "a 1 late");
  }

  private void lateCommits() throws Exception {
    warehouse.createWithFallback("late", KEYED);
    warehouse.commit("late", "a 1 main");
    warehouse.commit("late$branch_old", "a 1 hidden", "b 2 old");
    Warehouse.compact(warehouse.table("late$branch_old"), "b");
    reads.expect(warehouse.read("late"), "p k v", "a 1 main", "b 2 old");
    for (String branch : new String[] {"late", "late$branch_old"}) {
      withSystemTables(branch).forEach(name -> reads.sameAsPaimon(warehouse.read(name)));
    }
    // Main takes a partition over, and both branches change one and add one.
    warehouse.commit("late", "a 1 late", "b 2 late", "c 3 late");
    warehouse.commit("late$branch_old", "b 5 late", "d 4 late");
    FileStoreTable table = warehouse.table("late");
    Warehouse.compact(table, "a");
    table.createTag("late");
    table.createBranch("late", "late");
    table.consumerManager().resetConsumer("late", new Consumer(2));
    warehouse.alter("late", SchemaChange.setOption("snapshot.num-retained.min", "20"));
  }

  private void openRange() throws Exception {
    String start = fillUnrelatedBranches(warehouse, "ranged");
    expectOpenRange(warehouse, reads, "ranged", start);
    warehouse.commit("ranged", "b 8 late", "y 8 late");
    warehouse.commit("ranged$branch_old", "e 9 late", "z 9 late");
  }

  /**
   * Main ends at snapshot 2 and its fallback at 5. Returns the option for all that came after
   * main's 1 and the fallback's 3.
   */
  static String fillUnrelatedBranches(Warehouse warehouse, String name) throws Exception {
    String old = name + "$branch_old";
    warehouse.createWithFallback(name);
    for (int k = 1; k <= 3; k++) {
      warehouse.commit(old, "c " + k + " before");
    }
    warehouse.commit(name, "a 1 before");
    warehouse.commit(old, "d 4 old");
    warehouse.commit(name, "b 2 main", "b 3 main");
    warehouse.commit(old, "e 5 old");
    return "incremental-between-timestamp=" + warehouse.time(name, 1) + "," + Long.MAX_VALUE;
  }

  static void expectOpenRange(Warehouse warehouse, Reads reads, String name, String range) {
    reads.expect(
        warehouse.read(name).with(range), "p k v", "b 2 main", "b 3 main", "d 4 old", "e 5 old");
    reads.onWorker(
        warehouse.read(name + "$partitions").with(range).select("partition", "record_count"),
        lines -> assertPartitions(lines, "b 2", "d 1", "e 1"));
    reads.onWorker(
        warehouse
            .read(name + "$branch_old$partitions")
            .with(range)
            .select("partition", "record_count"),
        lines -> assertPartitions(lines, "d 1", "e 1"));
  }

  /** Paimon 1.3 shows a partition as {a}, and later releases as p=a. */
  private static void assertPartitions(List<String> lines, String... expected) {
    lines.replaceAll(line -> line.replaceAll("p=|[{}]", ""));
    assertEquals("partition record_count," + String.join(",", expected), String.join(",", lines));
  }

  private void alterWithoutSnapshot() throws Exception {
    FileStoreTable table = warehouse.create("altered", KEYED);
    warehouse.commit("altered", "a 1 x");
    Warehouse.compact(table, "a");
    warehouse.alter(
        "altered",
        SchemaChange.addColumn("added", DataTypes.INT()),
        SchemaChange.renameColumn("v", "renamed"));
    reads.expect(warehouse.read("altered"), "p k renamed added", "a 1 x NULL");
    reads.expect(warehouse.read("altered$ro"), "p k renamed added", "a 1 x NULL");
    reads.expect(warehouse.read("altered$audit_log"), "rowkind p k renamed added", "+I a 1 x NULL");
    reads.expect(
        warehouse.read("altered$audit_log").with("incremental-between=0,2").select("added", "k"),
        "added k",
        "NULL 1");
    withSystemTables("altered").forEach(name -> reads.sameAsPaimon(warehouse.read(name)));
    // Time travel does rewind it, as in Paimon.
    reads.expect(warehouse.read("altered$ro").with("scan.snapshot-id=2"), "p k v", "a 1 x");
  }

  /** {@link Reads} looks for these values in every plan. */
  private void privateOptions() throws Exception {
    // The separator's key is an old one with no prefix, and has to reach the worker.
    warehouse.create("told", "file.format=csv", "file.compression=none", "field-delimiter=|");
    warehouse.commit("told", "a 1 x");
    String address = warehouse.catalog.options().get("uri");
    String[] options = {
      "commit.callbacks=org.apache.example.Callback",
      "partition.mark-done-action.custom.class=org.apache.example.Action",
      "metadata.iceberg.hive-client-class=org.apache.example.Client",
      "metadata.iceberg.uri=" + address,
      "metadata.iceberg.rest.token=" + Warehouse.PASSWORD,
      "hive.metastore.uris=" + address,
      "header.Authorization=" + Warehouse.PASSWORD,
      "uri=" + address,
      "password=" + Warehouse.PASSWORD,
      // Keys that no list could foresee.
      "lineage.source=" + address,
      "lineage.login=" + Warehouse.PASSWORD,
      "storage_handler=org.apache.paimon.hive.PaimonStorageHandler"
    };
    reads.expect(warehouse.read("told").with(options), "p k v", "a 1 x");
    reads.sameAsPaimon(warehouse.read("told$files").with(options));
    warehouse.alter(
        "told",
        Warehouse.options(options).entrySet().stream()
            .map(option -> SchemaChange.setOption(option.getKey(), option.getValue()))
            .toArray(SchemaChange[]::new));
    withSystemTables("told").forEach(name -> reads.sameAsPaimon(warehouse.read(name)));
  }
}
