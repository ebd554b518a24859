import java.io.File;
import java.util.Random;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataTypes;

/** The two tables that are read when none is given. They are written once and kept. */
final class Shapes {
  private Shapes() {}

  /** One bucket with 60 overlapping runs of 40,000 rows. */
  static File backlog(File warehouse) throws Exception {
    Schema.Builder keyed = columns().primaryKey("id").option("bucket", "1");
    return write(warehouse, "pk_backlog", keyed.build(), 60, 40_000);
  }

  /** 2,000 partitions of 200 rows. */
  static File smallSplits(File warehouse) throws Exception {
    return write(warehouse, "small_splits", columns().partitionKeys("part").build(), 100, 4_000);
  }

  private static Schema.Builder columns() {
    return Schema.newBuilder()
        .column("id", DataTypes.BIGINT())
        .column("part", DataTypes.INT())
        .column("customer", DataTypes.BIGINT())
        .column("price", DataTypes.DOUBLE())
        .column("status", DataTypes.STRING())
        .column("comment", DataTypes.STRING())
        .option("write-only", "true");
  }

  private static File write(File warehouse, String name, Schema schema, int commits, int rows)
      throws Exception {
    File folder = new File(warehouse, "db.db/" + name);
    if (new File(folder, "snapshot/snapshot-" + commits).exists()) {
      return folder;
    }
    try (Catalog catalog = new FileSystemCatalog(new LocalFileIO(), new Path(warehouse.toURI()))) {
      Identifier id = Identifier.create("db", name);
      catalog.createDatabase("db", true);
      catalog.dropTable(id, true);
      catalog.createTable(id, schema, false);
      Table table = catalog.getTable(id);
      Random random = new Random(1);
      for (int commit = 0; commit < commits; commit++) {
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        try (BatchTableWrite write = builder.newWrite();
            BatchTableCommit committer = builder.newCommit()) {
          for (int row = 0; row < rows; row++) {
            write.write(
                GenericRow.of(
                    (long) random.nextInt(1_000_000),
                    (commit * rows + row) / 200,
                    (long) random.nextInt(100_000),
                    random.nextInt(1_000_000) / 100.0,
                    BinaryString.fromString("status-" + random.nextInt(5)),
                    BinaryString.fromString("about " + Long.toHexString(random.nextLong()))));
          }
          committer.commit(write.prepareCommit());
        }
      }
    }
    return folder;
  }
}
