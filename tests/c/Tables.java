import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.paimon.data.BinaryString.fromString;

import dev.paimonscan.table.ScanPlan;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.io.DataOutputSerializer;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.utils.InstantiationUtil;

/**
 * Writes the tables of tests/hosts with Paimon Java. Each gets a folder with the rows that Paimon
 * reads and with what the example planner leaves. Its argument is an empty folder.
 */
public final class Tables {
  private Tables() {}

  public static void main(String[] arguments) throws Exception {
    Path root = Paths.get(arguments[0]);
    Options options = new Options();
    options.set("warehouse", root.toString());
    try (Catalog catalog = CatalogFactory.createCatalog(CatalogContext.create(options))) {
      catalog.createDatabase("shop", false);

      Table orders = create(catalog, "orders", schema().primaryKey("id").option("bucket", "2"));
      for (int commit = 0; commit < 3; commit++) {
        commit(orders, commit, commit == 2);
      }
      Path folder = plan(orders, root);
      List<Split> splits = orders.newReadBuilder().newScan().plan().splits();
      for (int i = 0; i < splits.size(); i++) {
        DataSplit split = (DataSplit) splits.get(i);
        Files.write(folder.resolve("bare-" + i), moved(split, ""));
        Files.write(folder.resolve("object-" + i), InstantiationUtil.serializeObject(split));
      }
      Files.write(folder.resolve("on-s3"), moved((DataSplit) splits.get(0), "s3://bucket"));
      Files.write(folder.resolve("on-host"), moved((DataSplit) splits.get(0), "hostfs://"));
      Files.write(folder.resolve("other-object"), InstantiationUtil.serializeObject(options));

      orders.createBranch("first");
      orders.createBranch("second");
      ScanPlan branches =
          ScanPlan.of(catalog.getTable(Identifier.create("shop", "orders$branches")));
      Files.write(folder.resolve("branches.json"), branches.descriptor().getBytes(UTF_8));
      Files.write(folder.resolve("branches-split"), branches.splits().get(0));

      Table mixed = create(catalog, "mixed", schema().partitionKeys("day"));
      commit(mixed, 0, false);
      commit(mixed.copy(Collections.singletonMap("file.format", "inhouse")), 1, false);
      plan(mixed, root);
    }
  }

  private static Schema.Builder schema() {
    return Schema.newBuilder()
        .column("id", DataTypes.BIGINT())
        .column("day", DataTypes.INT())
        .column("city", DataTypes.STRING())
        .option("write-only", "true");
  }

  private static Table create(Catalog catalog, String name, Schema.Builder schema)
      throws Exception {
    catalog.createTable(Identifier.create("shop", name), schema.build(), false);
    return catalog.getTable(Identifier.create("shop", name));
  }

  private static void commit(Table table, int day, boolean withDeletes) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (long id = 0; id < 12_000; id += day + 1) {
        RowKind kind = withDeletes && id % 5 == 0 ? RowKind.DELETE : RowKind.INSERT;
        write.write(
            GenericRow.ofKind(kind, id, day, id % 7 == 0 ? null : fromString("Bogotá " + id)));
      }
      commit.commit(write.prepareCommit());
    }
  }

  private static Path plan(Table table, Path root) throws Exception {
    Path folder = root.resolve(table.name());
    Planner.main(
        new String[] {root + "/shop.db/" + table.name(), "city,id", "id", "100", "" + folder});
    List<String> rows = new ArrayList<>();
    table
        .newReadBuilder()
        .newRead()
        .createReader(table.newReadBuilder().newScan().plan())
        .forEachRemaining(
            row -> {
              Object city = row.isNullAt(2) ? "NULL" : row.getString(2);
              rows.add(row.getLong(0) + "\t" + row.getInt(1) + "\t" + city);
            });
    Files.write(folder.resolve("rows"), rows);
    return folder;
  }

  /** The bytes of {@code DataSplit.serialize}, with a prefix on the folder of the files. */
  private static byte[] moved(DataSplit split, String prefix) throws Exception {
    DataOutputSerializer out = new DataOutputSerializer(1024);
    DataSplit.builder()
        .withSnapshot(split.snapshotId())
        .withPartition(split.partition())
        .withBucket(split.bucket())
        .withBucketPath(prefix + split.bucketPath())
        .withDataFiles(split.dataFiles())
        .rawConvertible(split.rawConvertible())
        .build()
        .serialize(out);
    return out.getCopyOfBuffer();
  }
}
