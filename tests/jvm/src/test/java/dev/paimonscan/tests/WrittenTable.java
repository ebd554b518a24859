package dev.paimonscan.tests;

import static org.apache.paimon.data.BinaryString.fromString;

import dev.paimonscan.Descriptor;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.SplitSerializer;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/** A table that Paimon Java wrote in three commits, with nested columns and escaped partitions. */
final class WrittenTable {
  enum Kind {
    APPEND,
    /** The commits overlap and hold deletes, so that reading takes a merge. */
    PRIMARY_KEY
  }

  final FileStoreTable table;
  final Map<String, String> storage;
  final List<byte[]> splits = new ArrayList<>();
  final List<String> dataFiles = new ArrayList<>();

  /** What Paimon Java reads, in its order. */
  final List<Object> rows = new ArrayList<>();

  static WrittenTable local(Path folder, Kind kind, String format, int keys) throws Exception {
    return new WrittenTable(folder.toString(), Collections.emptyMap(), kind, format, keys);
  }

  WrittenTable(String warehouse, Map<String, String> storage, Kind kind, String format, int keys)
      throws Exception {
    this.storage = storage;
    Options options = new Options(storage);
    options.set("warehouse", warehouse);
    try (Catalog catalog = CatalogFactory.createCatalog(CatalogContext.create(options))) {
      Identifier name = Identifier.create("db", kind + "_" + format + "_" + keys);
      catalog.createDatabase("db", true);
      catalog.createTable(name, schema(kind, format), false);
      table = (FileStoreTable) catalog.getTable(name);
    }
    Random random = new Random(keys);
    for (int commit = 0; commit < 3; commit++) {
      commit(kind, keys, random);
    }
    List<Split> planned = table.newReadBuilder().newScan().plan().splits();
    for (Split split : planned) {
      splits.add(SplitSerializer.serialize(split));
      DataSplit data = (DataSplit) split;
      data.dataFiles().forEach(file -> dataFiles.add(data.bucketPath() + "/" + file.fileName()));
    }
    table
        .newRead()
        .createReader(planned)
        .forEachRemaining(row -> rows.add(Rows.fromPaimon(row, table.rowType())));
  }

  /** The descriptor, with further members such as {@code "limit":5}. */
  String json(String... members) {
    List<String> all = new ArrayList<>();
    all.add("\"version\":1");
    all.add("\"location\":\"" + table.location() + "\"");
    all.add("\"schema\":" + table.schema());
    Collections.addAll(all, members);
    return "{" + String.join(",", all) + "}";
  }

  Scan open(ScanOptions options, String... members) {
    try (Descriptor descriptor = Descriptor.parse(json(members))) {
      return descriptor.open(splits, storage, options);
    }
  }

  Scan open() {
    return open(ScanOptions.defaults());
  }

  private static Schema schema(Kind kind, String format) {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.INT())
            .column("slot", DataTypes.STRING())
            .column("name", DataTypes.STRING())
            .column("tags", DataTypes.ARRAY(DataTypes.STRING()))
            .column("point", DataTypes.ROW(DataTypes.BIGINT(), DataTypes.BOOLEAN()))
            .column("counts", DataTypes.MAP(DataTypes.STRING(), DataTypes.INT()))
            .partitionKeys("slot")
            .option("file.format", format)
            .option("write-only", "true");
    if (kind == Kind.PRIMARY_KEY) {
      schema.primaryKey("slot", "id").option("bucket", "1");
    }
    return schema.build();
  }

  private void commit(Kind kind, int keys, Random random) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (int id = 0; id < keys; id += 1 + random.nextInt(3)) {
        GenericRow row = row(id, random);
        if (kind == Kind.PRIMARY_KEY && random.nextInt(10) == 0) {
          row.setRowKind(RowKind.DELETE);
        }
        write.write(row);
      }
      commit.commit(write.prepareCommit());
    }
  }

  private static GenericRow row(int id, Random random) {
    Object[] tags = new Object[random.nextInt(3)];
    for (int i = 0; i < tags.length; i++) {
      tags[i] = orNull(fromString("tag" + random.nextInt(9)), random);
    }
    Map<Object, Object> counts = new HashMap<>();
    if (random.nextBoolean()) {
      counts.put(fromString("key" + id % 7), orNull(id, random));
    }
    return GenericRow.of(
        id,
        fromString(id % 2 == 0 ? "12:30" : "a b+c/50%"),
        orNull(fromString("né-" + Long.toHexString(random.nextLong())), random),
        orNull(new GenericArray(tags), random),
        orNull(GenericRow.of(random.nextLong(), orNull(random.nextBoolean(), random)), random),
        orNull(new GenericMap(counts), random));
  }

  private static Object orNull(Object value, Random random) {
    return random.nextInt(5) == 0 ? null : value;
  }
}
