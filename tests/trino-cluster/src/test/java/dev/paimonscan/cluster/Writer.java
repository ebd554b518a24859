package dev.paimonscan.cluster;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.TextNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataTypeJsonParser;
import org.apache.paimon.types.RowKind;

/** Writes the tables of one database with Paimon's own classes. */
final class Writer {
  final Catalog catalog;
  private final String database;

  /** In the warehouse of the catalog {@code paimon}. */
  Writer(String database) throws Exception {
    this(Map.of("warehouse", Cluster.FOLDER.resolve("warehouse").toString()), database);
  }

  Writer(Map<String, String> catalogOptions, String database) throws Exception {
    Options options = Options.fromMap(catalogOptions);
    options.set("cache-enabled", "false");
    catalog = CatalogFactory.createCatalog(CatalogContext.create(options));
    this.database = database;
    catalog.createDatabase(database, true);
  }

  /** Columns are {@code name TYPE; ...}, and each option is {@code key=value}. */
  static Schema.Builder schema(String columns, String... options) {
    Schema.Builder schema = Schema.newBuilder();
    for (String column : columns.split("; ")) {
      String[] words = column.split(" ", 2);
      schema.column(words[0], DataTypeJsonParser.parseDataType(TextNode.valueOf(words[1])));
    }
    Stream.of(options)
        .map(option -> option.split("=", 2))
        .forEach(option -> schema.option(option[0], option[1]));
    return schema;
  }

  /** Strings become Paimon's. */
  static GenericRow row(Object... values) {
    return GenericRow.of(
        Stream.of(values)
            .map(value -> value instanceof String text ? BinaryString.fromString(text) : value)
            .toArray());
  }

  static GenericRow deletion(GenericRow row) {
    row.setRowKind(RowKind.DELETE);
    return row;
  }

  Identifier name(String table) {
    return Identifier.create(database, table);
  }

  FileStoreTable table(String table) throws Exception {
    return (FileStoreTable) catalog.getTable(name(table));
  }

  void create(String table, String columns, String... options) throws Exception {
    catalog.createTable(name(table), schema(columns, options).build(), false);
  }

  void commit(String table, GenericRow... rows) throws Exception {
    commit(table, Stream.of(rows));
  }

  void commit(String table, Stream<GenericRow> rows) throws Exception {
    BatchWriteBuilder builder = table(table).newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (GenericRow row : (Iterable<GenericRow>) rows::iterator) {
        write.write(row);
      }
      commit.commit(write.prepareCommit());
    }
  }

  /** Merges the one bucket of a table with no partitions into one run. */
  void compact(String table) throws Exception {
    BatchWriteBuilder builder =
        table(table).copy(Map.of("write-only", "false")).newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.compact(BinaryRow.EMPTY_ROW, 0, true);
      commit.commit(write.prepareCommit());
    }
  }
}
