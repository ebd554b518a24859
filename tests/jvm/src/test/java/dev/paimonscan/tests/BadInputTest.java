package dev.paimonscan.tests;

import static dev.paimonscan.tests.Failures.assertFails;
import static java.util.Collections.emptyMap;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.Descriptor;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanException;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.arrow.ScanArrowReader;
import dev.paimonscan.internal.Native;
import dev.paimonscan.tests.WrittenTable.Kind;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bad input gives a typed exception that names the cause, and leaves the process as it was. */
class BadInputTest {
  @TempDir static Path folder;
  private static WrittenTable sound;

  @BeforeAll
  static void write() throws Exception {
    sound = WrittenTable.local(folder, Kind.PRIMARY_KEY, "parquet", 100);
  }

  @AfterEach
  void nothingLeaksAndTheNextScanWorks() throws Exception {
    assertEquals(0, Native.openHandles());
    for (File open : new File("/proc/self/fd").listFiles()) {
      String target = open.getCanonicalPath();
      assertFalse(target.startsWith(folder.toRealPath().toString()), target);
    }
    assertEquals(sound.rows, Rows.read(sound.open()));
  }

  @Test
  void aMalformedDescriptorIsInvalid() {
    char[] nesting = new char[100_000];
    Arrays.fill(nesting, '[');
    String[] malformed = {"", "[]", "{}", sound.json().substring(0, 200), new String(nesting)};
    for (String json : malformed) {
      assertFails(ScanException.Invalid.class, () -> Descriptor.parse(json), "descriptor");
    }
    String unknown = "nope\uD83D\uDE00";
    assertFails(
        ScanException.Invalid.class,
        () -> Descriptor.parse(sound.json("\"columns\":[\"" + unknown + "\"]")),
        unknown);
  }

  @Test
  void anUnknownVersionIsRefusedByNumber() {
    String future = sound.json().replaceFirst("\"version\":1", "\"version\":99");
    assertFails(ScanException.Unsupported.class, () -> Descriptor.parse(future), "version 99");

    // A split starts with a magic number of 8 bytes and then its version.
    byte[] split = ByteBuffer.wrap(sound.splits.get(0).clone()).putInt(8, 99).array();
    try (Descriptor descriptor = Descriptor.parse(sound.json())) {
      assertTrue(descriptor.whyUnreadable(split, emptyMap()).orElse("").contains("99"));
      assertFails(
          ScanException.Unsupported.class,
          () -> descriptor.open(Arrays.asList(sound.splits.get(0), split), emptyMap()),
          "99");
    }
  }

  @Test
  void aSplitThatIsCutAnywhereIsInvalid() {
    byte[] whole = sound.splits.get(0);
    try (Descriptor descriptor = Descriptor.parse(sound.json())) {
      for (int length = 0; length < whole.length; length++) {
        byte[] cut = Arrays.copyOf(whole, length);
        assertFails(
            ScanException.Invalid.class,
            () -> descriptor.open(singletonList(cut), emptyMap()),
            "split");
      }
      assertFails(
          ScanException.Invalid.class, () -> descriptor.open(singletonList(null), emptyMap()));
    }
  }

  @Test
  void badScanOptionsAndAddressesAreInvalid() {
    ScanOptions defaults = ScanOptions.defaults();
    for (ScanOptions options :
        Arrays.asList(
            defaults.withBatchRows(0),
            defaults.withMemoryBytes(-1),
            defaults.withFilter("{"),
            defaults.withThreads(-1),
            defaults.withPart(2, 2),
            defaults.withPart(-1, 2),
            defaults.withFilter("{\"op\":\"and\",\"args\":[]},\"threads\":2"))) {
      assertFails(ScanException.Invalid.class, () -> sound.open(options), "scan options");
    }
    try (Scan scan = sound.open()) {
      assertFails(ScanException.Invalid.class, () -> scan.next(0), "address");
      assertFails(ScanException.Invalid.class, () -> scan.exportSchema(0), "address");
      assertFails(ScanException.Invalid.class, () -> Scan.releaseBatch(0), "address");
      assertFails(ScanException.Invalid.class, () -> Scan.releaseSchema(1), "address");
    }
  }

  @Test
  void useAfterCloseIsInvalidAndASecondCloseDoesNothing() {
    Descriptor descriptor = Descriptor.parse(sound.json());
    Scan scan = descriptor.open(sound.splits, emptyMap());
    for (int i = 0; i < 2; i++) {
      scan.close();
      descriptor.close();
    }
    assertFails(ScanException.Invalid.class, () -> Rows.read(scan), "closed");
    assertFails(
        ScanException.Invalid.class, () -> descriptor.open(sound.splits, emptyMap()), "closed");
  }

  @ParameterizedTest
  @CsvSource({"PRIMARY_KEY,parquet", "APPEND,parquet", "PRIMARY_KEY,orc", "APPEND,avro"})
  void aMissingTruncatedOrCorruptFileIsNamed(Kind kind, String format) throws Exception {
    WrittenTable table = WrittenTable.local(folder, kind, format, 500);
    // The last file, so that the scan fails after it has returned rows.
    Path file = Paths.get(table.dataFiles.get(table.dataFiles.size() - 1));
    String name = file.toString();
    byte[] whole = Files.readAllBytes(file);
    byte[] noise = new byte[whole.length];
    new Random(1).nextBytes(noise);
    byte[] zeroedBody = whole.clone();
    Arrays.fill(zeroedBody, 4, whole.length / 2, (byte) 0);

    Files.delete(file);
    assertFailsForGood(ScanException.NotFound.class, table, name, "does not exist");
    for (int length : new int[] {0, whole.length / 2, whole.length - 1}) {
      Files.write(file, Arrays.copyOf(whole, length));
      assertFailsForGood(ScanException.Corrupt.class, table, name, "truncated");
    }
    for (byte[] damaged : Arrays.asList(noise, zeroedBody)) {
      Files.write(file, damaged);
      assertFailsForGood(ScanException.Corrupt.class, table, name);
    }
    Files.write(file, whole);
    assertEquals(table.rows, Rows.read(table.open()));
  }

  private static void assertFailsForGood(
      Class<? extends ScanException> type, WrittenTable table, String... words) throws Exception {
    Scan scan = table.open(ScanOptions.defaults().withBatchRows(50));
    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader reader = new ScanArrowReader(scan, allocator)) {
      String first =
          assertFails(
              type,
              () -> {
                while (reader.loadNextBatch()) {
                  assertTrue(reader.getVectorSchemaRoot().getRowCount() > 0);
                }
              },
              words);
      assertEquals(first, assertFails(type, reader::loadNextBatch));
    }
  }
}
