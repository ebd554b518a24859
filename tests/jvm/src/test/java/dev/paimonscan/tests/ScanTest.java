package dev.paimonscan.tests;

import static dev.paimonscan.tests.Failures.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.Descriptor;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanException;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.arrow.ScanArrowReader;
import dev.paimonscan.internal.Native;
import dev.paimonscan.tests.WrittenTable.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The facade on sound local tables. */
class ScanTest {
  private static final ScanOptions DEFAULTS = ScanOptions.defaults();
  private static final Map<Kind, WrittenTable> TABLES = new EnumMap<>(Kind.class);
  private static final ExecutorService THREADS = Executors.newFixedThreadPool(4);
  private static WrittenTable merged;

  @BeforeAll
  static void write(@TempDir Path folder) throws Exception {
    for (Kind kind : Kind.values()) {
      TABLES.put(kind, WrittenTable.local(folder, kind, "parquet", 3000));
    }
    merged = TABLES.get(Kind.PRIMARY_KEY);
  }

  @AfterAll
  static void stopThreads() {
    THREADS.shutdown();
  }

  @ParameterizedTest
  @EnumSource
  void batchesCutAnywhereImportAsPaimonsRows(Kind kind) throws Exception {
    WrittenTable table = TABLES.get(kind);
    assertEquals(table.rows, Rows.read(table.open()));
    for (int cap : new int[] {13, 1001}) {
      List<List<Object>> batches = Rows.batches(table.open(DEFAULTS.withBatchRows(cap)));
      assertTrue(batches.stream().allMatch(batch -> !batch.isEmpty() && batch.size() <= cap));
      assertEquals(table.rows, batches.stream().flatMap(List::stream).collect(Collectors.toList()));
    }
    for (int limit : new int[] {0, 1, 77, 2001}) {
      assertEquals(
          table.rows.subList(0, limit), Rows.read(table.open(DEFAULTS, "\"limit\":" + limit)));
    }
  }

  @Test
  void batchesAreCappedInBytes() throws Exception {
    List<List<Object>> batches = Rows.batches(merged.open(DEFAULTS.withBatchBytes(8192)));
    // The names alone take more than 10 bytes a row.
    assertTrue(batches.stream().allMatch(batch -> batch.size() < 819));
    assertEquals(merged.rows.size(), batches.stream().mapToInt(List::size).sum());
  }

  @Test
  void noColumnsStillCountRowsAndNoSplitsGiveNone() throws Exception {
    assertEquals(
        Collections.nCopies(merged.rows.size(), Collections.emptyList()),
        Rows.read(merged.open(DEFAULTS, "\"columns\":[]")));
    try (Descriptor descriptor = Descriptor.parse(merged.json())) {
      assertTrue(Rows.read(descriptor.open(Collections.emptyList(), merged.storage)).isEmpty());
    }
  }

  @Test
  void oneDescriptorServesManyThreadsEachWithItsOwnFilter() throws Exception {
    try (Descriptor descriptor = Descriptor.parse(merged.json())) {
      assertEquals(
          Optional.empty(), descriptor.whyUnreadable(merged.splits.get(0), merged.storage));
      List<Future<List<Object>>> reads = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        ScanOptions options = DEFAULTS.withFilter(idBelow(i * 100));
        reads.add(
            THREADS.submit(
                () -> Rows.read(descriptor.open(merged.splits, merged.storage, options))));
      }
      for (int i = 0; i < 8; i++) {
        assertEquals(withIdBelow(i * 100, merged.rows), reads.get(i).get());
      }
    }
  }

  @Test
  void aHintKeepsEveryMatchingRow() throws Exception {
    List<Object> rows = Rows.read(merged.open(DEFAULTS.withFilterHint(idBelow(50))));
    assertEquals(withIdBelow(50, merged.rows), withIdBelow(50, rows));
  }

  @Test
  void aHintIsAddedToAnOpenScan() throws Exception {
    Scan scan = merged.open(DEFAULTS);
    assertFails(ScanException.Invalid.class, () -> scan.addFilterHint("{"));
    scan.addFilterHint(idBelow(500));
    scan.addFilterHint(idBelow(50));
    assertEquals(withIdBelow(50, merged.rows), Rows.read(scan));
    scan.addFilterHint(idBelow(5));
  }

  @Test
  void noLaterCallDropsAnExactFilter() throws Exception {
    ScanOptions exact = DEFAULTS.withFilter(idBelow(50));
    for (ScanOptions options :
        Arrays.asList(
            exact.withFilterHint(idBelow(500)),
            exact.withFilter(idBelow(500)),
            DEFAULTS.withFilterHint(idBelow(500)).withFilter(idBelow(50)))) {
      assertEquals(withIdBelow(50, merged.rows), Rows.read(merged.open(options)));
    }
  }

  @Test
  void aBatchOutlivesItsScanAndDescriptor() {
    try (BufferAllocator allocator = new RootAllocator();
        ArrowSchema schema = ArrowSchema.allocateNew(allocator);
        ArrowArray array = ArrowArray.allocateNew(allocator)) {
      try (Descriptor descriptor = Descriptor.parse(merged.json());
          Scan scan = descriptor.open(merged.splits, merged.storage)) {
        descriptor.exportSchema(schema.memoryAddress());
        assertTrue(scan.next(array.memoryAddress()));
      }
      try (VectorSchemaRoot batch = Data.importVectorSchemaRoot(allocator, array, schema, null)) {
        assertEquals(merged.rows.subList(0, batch.getRowCount()), Rows.fromArrow(batch));
      }
    }
  }

  @Test
  void batchesAndSchemasAreReleasedWithNoArrowLibrary() {
    try (BufferAllocator allocator = new RootAllocator();
        ArrowSchema schema = ArrowSchema.allocateNew(allocator);
        ArrowArray array = ArrowArray.allocateNew(allocator);
        Scan scan = merged.open(DEFAULTS.withBatchRows(500))) {
      scan.exportSchema(schema.memoryAddress());
      assertNotEquals(0, schema.snapshot().release);
      long rows = 0;
      while (scan.next(array.memoryAddress())) {
        rows += array.snapshot().length;
        assertNotEquals(0, array.snapshot().release);
        Scan.releaseBatch(array.memoryAddress());
        assertEquals(0, array.snapshot().release);
      }
      assertEquals(merged.rows.size(), rows);
      Scan.releaseSchema(schema.memoryAddress());
      assertEquals(0, schema.snapshot().release);

      // A second release does nothing.
      Scan.releaseBatch(array.memoryAddress());
      Scan.releaseSchema(schema.memoryAddress());
    }
  }

  @Test
  void partsHoldEachRowOnce() throws Exception {
    List<Object> rows = new ArrayList<>();
    for (int index = 0; index < 3; index++) {
      rows.addAll(Rows.read(merged.open(DEFAULTS.withPart(index, 3))));
    }
    assertEquals(merged.rows.size(), rows.size());
    assertEquals(new HashSet<>(merged.rows), new HashSet<>(rows));
  }

  @Test
  void aFolderIsTakenAsItIsSpelled(@TempDir Path parent) throws Exception {
    Path folder = Files.createDirectory(parent.resolve("a \"b\" \\ c"));
    merged.open(DEFAULTS.withDumpFolder(folder)).close();
    assertEquals(1, folder.toFile().list().length);
  }

  @Test
  void metricsTellWhatWasReadEvenAfterClose() throws Exception {
    Scan scan = merged.open();
    assertEquals(0, scan.metrics().get("rows"));
    int batches = Rows.batches(scan).size();
    Map<String, Long> metrics = scan.metrics();
    assertEquals(merged.rows.size(), metrics.get("rows"));
    assertEquals(batches, metrics.get("batches"));
    assertEquals(merged.splits.size(), metrics.get("splits"));
    assertEquals(merged.dataFiles.size(), metrics.get("filesOpened"));
    for (String name : new String[] {"bytesRead", "requests", "scanNanos", "peakMemoryBytes"}) {
      assertTrue(metrics.get(name) > 0, name);
    }
  }

  @Test
  void theBudgetHoldsOrTheErrorSaysWhatIsNeeded() throws Exception {
    Scan scan = merged.open(DEFAULTS.withMemoryBytes(4 << 20));
    assertEquals(merged.rows, Rows.read(scan));
    assertTrue(scan.metrics().get("peakMemoryBytes") <= 4 << 20);
    assertFails(
        ScanException.Memory.class,
        () -> Rows.read(merged.open(DEFAULTS.withMemoryBytes(1000))),
        "budget of 1000",
        "at least");
  }

  @Test
  void aCancelledScanKeepsFailing() throws Exception {
    Scan scan = merged.open(DEFAULTS.withBatchRows(10));
    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader reader = new ScanArrowReader(scan, allocator)) {
      assertTrue(reader.loadNextBatch());
      THREADS.submit(scan::cancel).get();
      assertFails(ScanException.Cancelled.class, reader::loadNextBatch);
      assertFails(ScanException.Cancelled.class, reader::loadNextBatch);
    }
    scan.cancel();
  }

  @Test
  void aCloseThatRacesNextGivesAllRowsOrAnError() throws Exception {
    for (int round = 0; round < 100; round++) {
      Scan scan = merged.open(DEFAULTS.withBatchRows(50));
      CountDownLatch started = new CountDownLatch(1);
      Future<?> closing =
          THREADS.submit(
              () -> {
                started.await();
                scan.close();
                return null;
              });
      long rows = 0;
      try (BufferAllocator allocator = new RootAllocator();
          ArrowReader reader = new ScanArrowReader(scan, allocator)) {
        VectorSchemaRoot batch = reader.getVectorSchemaRoot();
        started.countDown();
        while (reader.loadNextBatch()) {
          rows += batch.getRowCount();
        }
        assertEquals(merged.rows.size(), rows);
      } catch (ScanException.Cancelled | ScanException.Invalid lostTheRace) {
        assertTrue(lostTheRace.getMessage().matches(".*(cancelled|closed)"));
      }
      closing.get();
    }
    assertEquals(0, Native.openHandles());
  }

  @Test
  void aScanThatWasNeverClosedIsFreedWithNoLaterCall() throws Exception {
    merged.open(ScanOptions.defaults());
    for (int round = 0; round < 1000 && Native.openHandles() > 0; round++) {
      System.gc();
      Thread.sleep(10);
    }
    assertEquals(0, Native.openHandles());
  }

  @Test
  void aDescriptorThatWasNeverClosedIsFreedAfterItIsCollected() throws Exception {
    Descriptor.parse(merged.json());
    for (int round = 0; round < 1000 && Native.openHandles() > 0; round++) {
      System.gc();
      Thread.sleep(10);
      Descriptor.parse(merged.json()).close();
    }
    assertEquals(0, Native.openHandles());
  }

  @Test
  void nativeEventsReachTheLoggerAtItsLevel() throws Exception {
    Logger logger = Logger.getLogger("dev.paimonscan");
    List<String> messages = new ArrayList<>();
    Handler handler =
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            messages.add(record.getLevel() + " " + record.getMessage());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    logger.addHandler(handler);
    try {
      Rows.read(merged.open());
      assertEquals(Collections.emptyList(), messages);
      logger.setLevel(Level.FINE);
      Rows.read(merged.open(DEFAULTS.withQueryId("q-17")));
      assertFalse(messages.isEmpty());
      assertTrue(messages.stream().allMatch(text -> text.contains("q-17")), messages::toString);
      String last = messages.get(messages.size() - 1);
      assertTrue(last.matches("FINE .*scan \\d+ closed.*" + merged.rows.size() + ".*"), last);
    } finally {
      logger.setLevel(null);
      logger.removeHandler(handler);
    }
  }

  private static String idBelow(int bound) {
    return "{\"op\":\"lt\",\"column\":\"id\",\"value\":" + bound + "}";
  }

  private static List<Object> withIdBelow(int bound, List<Object> rows) {
    return rows.stream()
        .filter(row -> (Integer) ((List<?>) row).get(0) < bound)
        .collect(Collectors.toList());
  }
}
