package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.Descriptor;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanException;
import dev.paimonscan.compat.StandIn;
import dev.paimonscan.table.internal.reading.NativeReader;
import dev.paimonscan.table.internal.rows.BlobColumns;
import dev.paimonscan.table.internal.rows.ColumnShape;
import java.io.File;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.system.SystemTableLoader;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScanPlanTest {
  private Warehouse warehouse;
  private FileStoreTable table;

  @BeforeEach
  void write(@TempDir File folder) throws Exception {
    warehouse =
        new Warehouse(
            folder,
            "s3.secret-key=store-secret",
            "token=catalog-secret",
            "uri=thrift://catalog.test");
    table = warehouse.create("t", "partition=p");
    warehouse.commit(
        table, Warehouse.row("a", 1, "x"), Warehouse.row("a", 2, "y"), Warehouse.row("b", 3, "z"));
  }

  @Test
  void aPlanIsAllThatAWorkerNeeds() throws Exception {
    ReadBuilder builder =
        NativeReadBuilder.strict(table)
            .withFilter(new PredicateBuilder(table.rowType()).greaterThan(1, 1))
            .withProjection(new int[] {2});
    ScanPlan plan = ScanPlan.of(builder);
    assertTrue(plan.isFilterExact());
    assertEquals(2, plan.splits().size());
    Map<String, Object> output = new HashMap<>(Warehouse.options("strings=binary"));
    output.put("rowKind", true);
    try (Descriptor descriptor = Descriptor.parse(plan.descriptor(output))) {
      Scan scan = descriptor.open(plan.splits(), plan.storageOptions());
      assertEquals(
          Arrays.asList("+I[y]", "+I[z]"),
          Rows.of(
              new NativeReader(
                  scan,
                  ColumnShape.ofBatch(builder.readType(), new BlobColumns(table)),
                  null,
                  true,
                  null),
              builder.readType()));
    }
  }

  @Test
  void aDescriptorNamesTheHostsReleaseAndNothingPrivate() {
    Table configured =
        table.copy(
            Warehouse.options(
                "metadata.iceberg.uri=thrift://catalog.test",
                "commit.callbacks=com.example.Hook",
                "scan.my-passphrase=table-secret",
                "s3.access-key=table-secret",
                "blob-descriptor.fs.azure.account.key.a=table-secret",
                "paimon-scan.storage.s3.region=moon",
                "fields.v.stats-mode=full"));
    ScanPlan plan = ScanPlan.of(configured);
    for (String word :
        new String[] {"secret", "catalog.test", "com.example", "moon", "org.apache"}) {
      assertFalse((plan.descriptor() + plan).contains(word), word);
    }
    assertTrue(plan.descriptor().contains("fields.v.stats-mode"));
    String release = System.getProperty("test.paimon.version", "2.1").substring(0, 3);
    assertTrue(plan.descriptor().contains("\"paimonVersion\":\"" + release + "\""));
  }

  @Test
  void storageOptionsHoldTheStoresAndNotTheCatalogs() {
    FileIO local = table.fileIO();
    Table behindUnknownFileIo =
        FileStoreTableFactory.create(
            StandIn.of(FileIO.class, (self, call) -> call.on(local)),
            table.location(),
            table.schema(),
            table.catalogEnvironment());
    Map<String, String> options =
        ScanPlan.of(
                behindUnknownFileIo.copy(Warehouse.options("paimon-scan.storage.s3.region=moon")))
            .storageOptions();
    assertEquals(Warehouse.options("s3.secret-key=store-secret", "s3.region=moon"), options);
  }

  @Test
  void aTableThatWasCreatedAgainIsRefused() throws Exception {
    Table snapshots = warehouse.table("t$snapshots");
    warehouse.catalog.dropTable(Identifier.create("db", "t"), false);
    warehouse.commit(warehouse.create("t", "partition=p"), Warehouse.row("a", 9, "other"));
    assertThrows(ScanException.Invalid.class, () -> ScanPlan.of(table));
    assertThrows(ScanException.Invalid.class, () -> ScanPlan.of(snapshots));
    assertEquals(1, ScanPlan.of(warehouse.table("t")).splits().size());
  }

  @Test
  void aTableThatWasAlteredKeepsItsOwnColumns() throws Exception {
    warehouse.catalog.alterTable(
        Identifier.create("db", "t"), SchemaChange.addColumn("added", DataTypes.INT()), false);
    assertFalse(ScanPlan.of(table).descriptor().contains("added"));
    assertTrue(ScanPlan.of(warehouse.table("t$audit_log")).descriptor().contains("added"));
  }

  @Test
  void aDecoratorsRefusalHolds() {
    FileStoreTable denied =
        Decorators.guarded(
            table,
            () -> {
              throw new SecurityException("no SELECT");
            });
    assertThrows(SecurityException.class, () -> ScanPlan.of(denied));
    assertThrows(SecurityException.class, () -> NativeReadBuilder.of(denied).newRead());
    for (String name : new String[] {"ro", "audit_log", "files"}) {
      assertThrows(
          SecurityException.class, () -> ScanPlan.of(SystemTableLoader.load(name, denied)), name);
    }
  }

  @Test
  void aDecoratorsOwnReaderIsNotBypassed() throws Exception {
    FileStoreTable hiding = Decorators.hidingRows(table);
    assertThrows(ScanException.Unsupported.class, () -> ScanPlan.of(hiding));
    assertEquals(Collections.emptyList(), Rows.of(NativeReadBuilder.of(hiding)));
  }

  @Test
  void paimonsOwnBuilderIsNotTaken() {
    assertThrows(IllegalArgumentException.class, () -> ScanPlan.of(table.newReadBuilder()));
  }
}
