package dev.paimonscan.tools;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.ScanException;
import dev.paimonscan.write.replace.StagedReplace;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.util.function.UnaryOperator;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ToolsTest {
  @TempDir static File warehouse;
  private static String orders;

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final PrintStream out = new PrintStream(printed, true);

  @BeforeAll
  static void writeOrders() throws Exception {
    orders = SampleTable.write(warehouse).getPath();
  }

  @Test
  void sampleReadsMergedRowsInASecondJvm() {
    assertRun(0, "sample", orders, "--rows", "5");
    assertPrinted(
        "no Paimon or Hadoop class, read 8,000 rows", "3   Quito    shipped  237.57", "\n6 ");
    assertFalse(printed.toString().contains("\n7 "), printed::toString);
  }

  @Test
  void verifyTakesACatalogAndOptions() {
    assertRun(
        0,
        "verify",
        "shop.orders",
        "--catalog",
        "warehouse=" + warehouse,
        "--option",
        "scan.snapshot-id=1");
    assertPrinted(
        "Reading split 1 of 1", "1 of 1 splits are equal, with 10,000 rows", "Time in those");
  }

  @Test
  void recoverUndoesAReplaceOnceItIsIdle(@TempDir File own) throws Exception {
    SampleTable.write(own);
    String catalog = "warehouse=" + own;
    Arguments arguments =
        new Arguments(new String[] {"recover", "shop.orders", "--catalog", catalog});
    Schema next = Schema.newBuilder().column("n", DataTypes.INT()).build();
    StagedReplace.stage(arguments.openCatalog(), Identifier.create("shop", "orders"), next);

    assertRun(1, "recover", "shop.orders", "--catalog", catalog);
    assertPrinted("may still be running");
    assertRun(0, "recover", "shop.orders", "--warehouse", catalog.split("=", 2)[1], "--idle", "0");
    assertPrinted("Undid a replace");
    assertRun(0, "recover", "shop.orders", "--catalog", catalog);
    assertPrinted("nothing to recover");
    assertRun(2, "recover", orders);
    assertPrinted("recover takes DATABASE.TABLE");
  }

  @Test
  void verifyShowsTheFirstDifferingRow() {
    UnaryOperator<InternalRow> spoil =
        row ->
            row.getLong(0) < 6
                ? row
                : GenericRow.of(
                    row.getLong(0),
                    row.getString(1),
                    BinaryString.fromString("lost"),
                    row.getDecimal(3, 10, 2),
                    row.getTimestamp(4, 3));
    assertFalse(verifyAgainst(reader -> reader.transform(spoil::apply)));
    assertPrinted("First at row 5 of split 1", "in status", "status='shipped'", "status='lost'");
  }

  @Test
  void verifyNoticesAMissingLastRow() {
    assertFalse(verifyAgainst(reader -> reader.filter(row -> row.getLong(0) != 9999)));
    assertPrinted("First at row 8,000", "no more rows");
  }

  @Test
  void verifyReportsAFallbackAndStillPasses() {
    assertTrue(
        verifyAgainst(
            reader -> {
              throw new ScanException.Unsupported("table t: file f.lance: the format is unknown");
            }));
    assertPrinted("0 of 1 splits", "Would fall back, split 1: the format is unknown");
  }

  @Test
  void verifyReportsADamagedFile(@TempDir File other) throws Exception {
    File table = SampleTable.write(other);
    File damaged = new File(table, "bucket-0").listFiles()[0];
    Files.write(damaged.toPath(), new byte[100]);
    assertRun(1, "verify", table.getPath());
    assertPrinted("FAILED, split 1", damaged.getName());
  }

  @Test
  void badInputIsExplained() {
    assertRun(2);
    assertRun(2, "verify");
    assertRun(2, "sample", "--rows", "many");
    assertRun(2, "sample", "--s3.secret-key=hidden");
    assertRun(1, "verify", warehouse.getPath());
    assertRun(1, "verify", "shop.orders$files", "--catalog", "warehouse=" + warehouse);
    assertPrinted(
        "needs a table", "takes a number", "is not a Paimon table", "is a metadata table");
    assertFalse(printed.toString().contains("hidden"));
  }

  @Test
  void randomTablesReadAsInJava() throws IOException {
    assertTrue(new Differential().run(1, Long.MAX_VALUE, 200));
  }

  /** Verifies with Paimon's reader, changed, in place of the native one. */
  private boolean verifyAgainst(UnaryOperator<RecordReader<InternalRow>> change) {
    Table table = FileStoreTableFactory.create(LocalFileIO.create(), new Path(orders));
    TableRead changed =
        (TableRead)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {TableRead.class},
                (proxy, method, args) ->
                    change.apply(table.newReadBuilder().newRead().createReader((Split) args[0])));
    return new Verify(table, table.newReadBuilder().newRead(), changed)
        .run(table.newReadBuilder().newScan().plan().splits(), out, out);
  }

  private void assertRun(int status, String... args) {
    assertEquals(status, Main.run(args, out, out), printed::toString);
  }

  private void assertPrinted(String... parts) {
    for (String part : parts) {
      assertTrue(printed.toString().contains(part), () -> part + " is not in:\n" + printed);
    }
  }
}
