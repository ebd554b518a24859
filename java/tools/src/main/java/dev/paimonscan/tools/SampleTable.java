package dev.paimonscan.tools;

import java.io.File;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/** A primary-key table of orders whose files overlap, so that reading it takes a merge. */
final class SampleTable {
  static final String STORY = "10,000 orders placed, every 3rd shipped, every 5th deleted";
  private static final int ORDERS = 10_000;
  private static final String[] CITIES = {"Lisbon", "Nairobi", "Osaka", "Quito"};

  private SampleTable() {}

  /** Writes the table with Paimon Java, and returns its folder. */
  @SuppressWarnings("try") // Paimon's close() methods are declared to throw any exception.
  static File write(File warehouse) throws Exception {
    Schema schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("city", DataTypes.STRING())
            .column("status", DataTypes.STRING())
            .column("amount", DataTypes.DECIMAL(10, 2))
            .column("updated", DataTypes.TIMESTAMP(3))
            .primaryKey("id")
            .option("bucket", "1")
            .build();
    CatalogContext context = CatalogContext.create(new Path("file:" + warehouse.getAbsolutePath()));
    try (Catalog catalog = CatalogFactory.createCatalog(context)) {
      Identifier name = Identifier.create("shop", "orders");
      catalog.createDatabase("shop", true);
      catalog.createTable(name, schema, false);
      Table table = catalog.getTable(name);
      commit(table, 1, RowKind.INSERT, "placed");
      commit(table, 3, RowKind.UPDATE_AFTER, "shipped");
      commit(table, 5, RowKind.DELETE, "cancelled");
    }
    return new File(warehouse, "shop.db/orders");
  }

  @SuppressWarnings("try")
  private static void commit(Table table, int step, RowKind kind, String status) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (long id = step; id <= ORDERS; id += step) {
        write.write(
            GenericRow.ofKind(
                kind,
                id,
                BinaryString.fromString(CITIES[(int) id % CITIES.length]),
                BinaryString.fromString(status),
                Decimal.fromBigDecimal(BigDecimal.valueOf(id * 7919 % 50_000, 2), 10, 2),
                Timestamp.fromLocalDateTime(
                    LocalDateTime.of(2025, 1, step, 9, 0).plusMinutes(id))));
      }
      commit.commit(write.prepareCommit());
    }
  }
}
