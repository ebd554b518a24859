package dev.paimonscan.table;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.TableWrite;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;

/** A file-system catalog whose tables Paimon's own writer fills. */
final class Warehouse {
  final Catalog catalog;
  private final File folder;

  Warehouse(File folder, String... catalogOptions) throws Exception {
    this.folder = folder;
    Options options = Options.fromMap(options(catalogOptions));
    options.set("warehouse", new File(folder, "warehouse").toString());
    options.set("cache-enabled", "false");
    catalog = CatalogFactory.createCatalog(CatalogContext.create(options));
    catalog.createDatabase("db", true);
  }

  /** Each is {@code key=value}. */
  static Map<String, String> options(String... pairs) {
    Map<String, String> options = new HashMap<>();
    for (String pair : pairs) {
      options.put(pair.split("=", 2)[0], pair.split("=", 2)[1]);
    }
    return options;
  }

  /** A table of {@code p STRING, k INT, v STRING}. */
  FileStoreTable create(String name, String... options) throws Exception {
    RowType type =
        RowType.builder()
            .field("p", DataTypes.STRING())
            .field("k", DataTypes.INT())
            .field("v", DataTypes.STRING())
            .build();
    return create(name, type, options);
  }

  /** The options {@code primary-key} and {@code partition} name those columns. */
  FileStoreTable create(String name, RowType type, String... options) throws Exception {
    Schema.Builder schema = Schema.newBuilder().options(options(options));
    type.getFields().forEach(field -> schema.column(field.name(), field.type()));
    catalog.createTable(Identifier.create("db", name), schema.build(), false);
    return (FileStoreTable) table(name);
  }

  Table table(String name) throws Exception {
    return catalog.getTable(Identifier.create("db", name));
  }

  FileStoreTable alter(String name, String... options) throws Exception {
    List<SchemaChange> changes = new ArrayList<>();
    options(options).forEach((key, value) -> changes.add(SchemaChange.setOption(key, value)));
    catalog.alterTable(Identifier.create("db", name), changes, false);
    return (FileStoreTable) table(name);
  }

  /**
   * Main holds the partition {@code a}; its fallback branch holds other rows of {@code a}, and
   * {@code b}.
   */
  FileStoreTable createWithFallback(String name, String... options) throws Exception {
    List<String> all = new ArrayList<>(Arrays.asList(options));
    all.add("partition=p");
    FileStoreTable main = create(name, all.toArray(new String[0]));
    main.createBranch("old");
    commit(main, row("a", 1, "main"));
    commit(table(name + "$branch_old"), row("a", 500, "hidden"), row("b", 2, "old"));
    return alter(name, "scan.fallback-branch=old");
  }

  void commit(Table table, InternalRow... rows) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    BatchTableWrite write = builder.newWrite();
    // Through the interface that has this method in all releases.
    TableWrite ofAnyKind = write;
    ofAnyKind.withIOManager(IOManager.create(new File(folder, "spilled").getPath()));
    BatchTableCommit commit = builder.newCommit();
    for (InternalRow row : rows) {
      write.write(row);
    }
    commit.commit(write.prepareCommit());
    commit.close();
    write.close();
  }

  static GenericRow row(Object... values) {
    return GenericRow.of(
        Arrays.stream(values)
            .map(value -> value instanceof String ? BinaryString.fromString((String) value) : value)
            .toArray());
  }

  static GenericRow delete(Object... values) {
    GenericRow row = row(values);
    row.setRowKind(RowKind.DELETE);
    return row;
  }
}
