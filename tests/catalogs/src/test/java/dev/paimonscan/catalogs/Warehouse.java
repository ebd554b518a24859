package dev.paimonscan.catalogs;

import dev.paimonscan.servers.CatalogServer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.fs.FileIOLoader;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.system.SystemTableLoader;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/**
 * A stock client of a catalog, and short ways to fill its database {@code db}. Tables start as (p
 * STRING, k INT, v STRING), partitioned by p. A row is written {@code "a 1 x"}, or {@code "-a 1 x"}
 * to delete it.
 */
final class Warehouse {
  static final String PASSWORD = "catalog-user-password";

  /** Makes a primary-key table. */
  static final String KEYED = "primary-key=p,k;bucket=1";

  final Catalog catalog;

  /** Without a cache, unless an option says otherwise. */
  Warehouse(CatalogServer server, String... options) throws Exception {
    this(server, null, options);
  }

  Warehouse(CatalogServer server, FileIOLoader files, String[] options) throws Exception {
    Map<String, String> all = server.catalogOptions();
    all.put("cache-enabled", "false");
    all.putAll(options(options));
    catalog =
        CatalogFactory.createCatalog(CatalogContext.create(Options.fromMap(all), files, null));
    if (!catalog.listDatabases().contains("db")) {
      catalog.createDatabase("db", false);
    }
  }

  /** Each is {@code key=value}, or several of those joined by semicolons. */
  static Map<String, String> options(String... pairs) {
    Map<String, String> options = new HashMap<>();
    for (String pair : String.join(";", pairs).split(";")) {
      if (!pair.isEmpty()) {
        options.put(pair.split("=", 2)[0], pair.split("=", 2)[1]);
      }
    }
    return options;
  }

  static Identifier id(String name) {
    return Identifier.create("db", name);
  }

  /** {@code name} and each of its system tables in the host's release that any table has. */
  static List<String> withSystemTables(String name) {
    List<String> names = new ArrayList<>(Arrays.asList(name));
    SystemTableLoader.SYSTEM_TABLES.forEach(system -> names.add(name + "$" + system));
    names.remove(name + "$row_tracking");
    return names;
  }

  FileStoreTable create(String name, String... options) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("p", DataTypes.STRING())
            .column("k", DataTypes.INT())
            .column("v", DataTypes.STRING())
            .partitionKeys("p")
            .options(options(options));
    catalog.createTable(id(name), schema.build(), false);
    return table(name);
  }

  /**
   * With the fallback branch {@code old}, made first because the reference REST server publishes
   * main's snapshot for any new branch.
   */
  void createWithFallback(String name, String... options) throws Exception {
    create(name, options).createBranch("old");
    alter(name, SchemaChange.setOption("scan.fallback-branch", "old"));
  }

  void alter(String name, SchemaChange... changes) throws Exception {
    catalog.alterTable(id(name), Arrays.asList(changes), false);
  }

  FileStoreTable table(String name) throws Exception {
    return (FileStoreTable) catalog.getTable(id(name));
  }

  /** The table by its folder: what is committed to this, the catalog does not learn. */
  FileStoreTable onStorage(String name) throws Exception {
    FileStoreTable table = table(name);
    Options options = new Options();
    options.set("path", table.location().toString());
    options.set("branch", table.coreOptions().branch());
    return FileStoreTableFactory.create(table.fileIO(), options);
  }

  Query read(String name) {
    return new Query(name, () -> catalog.getTable(id(name)));
  }

  void commit(String name, String... rows) throws Exception {
    commit(table(name), rows);
  }

  static void commit(Table table, String... rows) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (String text : rows) {
        String[] words = text.replaceFirst("^-", "").split(" ");
        GenericRow row = new GenericRow(words.length);
        row.setRowKind(text.startsWith("-") ? RowKind.DELETE : RowKind.INSERT);
        for (int i = 0; i < words.length; i++) {
          boolean number = table.rowType().getTypeAt(i).is(DataTypeRoot.INTEGER);
          row.setField(i, number ? Integer.valueOf(words[i]) : BinaryString.fromString(words[i]));
        }
        write.write(row);
      }
      commit.commit(write.prepareCommit());
    }
    // Reads by time must be able to tell commits apart.
    Thread.sleep(2);
  }

  /** Moves the rows of these partitions to the top level, where {@code $ro} reads. */
  static void compact(Table table, String... partitions) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (String partition : partitions) {
        write.compact(BinaryRow.singleColumn(partition), 0, true);
      }
      commit.commit(write.prepareCommit());
    }
    Thread.sleep(2);
  }

  /** When a snapshot of a branch was committed. */
  long time(String name, long snapshot) throws Exception {
    return table(name).snapshotManager().snapshot(snapshot).timeMillis();
  }
}
