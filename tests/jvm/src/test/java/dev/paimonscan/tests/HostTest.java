package dev.paimonscan.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.paimonscan.ScanException;
import dev.paimonscan.ScanHost;
import dev.paimonscan.ScanHost.Range;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.tests.WrittenTable.Kind;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What crosses between a scan and a {@link ScanHost} that reads its files. */
class HostTest {
  /** JNI spells the last two in its own way. */
  private static final String TEXT = "é \uD83D\uDE00 \0";

  private static WrittenTable table;

  private interface Reading extends ScanHost {
    @Override
    default FileAccess fileAccess() {
      return FileAccess.ALWAYS;
    }

    @Override
    void read(List<Range> ranges) throws IOException;
  }

  @BeforeAll
  static void write(@TempDir Path folder) throws Exception {
    table = WrittenTable.local(folder, Kind.PRIMARY_KEY, "parquet", 300);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aHostMayTakeTheRangesFromItsListInAnyOrder(int threads) throws Exception {
    List<Integer> sizes = new ArrayList<>();
    Reading host =
        ranges -> {
          sizes.add(ranges.size());
          while (!ranges.isEmpty()) {
            Range range = ranges.remove(ranges.size() - 1);
            try (RandomAccessFile file = new RandomAccessFile(range.path(), "r")) {
              file.seek(range.offset());
              file.readFully(range.buffer());
            }
          }
        };
    ScanOptions options = ScanOptions.defaults().withHost(host).withThreads(threads);
    assertEquals(table.rows, Rows.read(table.open(options)));
    assertTrue(sizes.stream().anyMatch(size -> size > 1), sizes::toString);
  }

  static Stream<Arguments> failures() {
    return Stream.of(
        arguments(new FileNotFoundException(TEXT), ScanException.NotFound.class),
        arguments(new NoSuchFileException(TEXT), ScanException.NotFound.class),
        arguments(new AccessDeniedException(TEXT), ScanException.Denied.class),
        arguments(new UnsupportedOperationException(TEXT), ScanException.Unsupported.class),
        arguments(new IllegalStateException(TEXT), ScanException.Io.class),
        arguments(new IOException(TEXT), ScanException.Io.class));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("failures")
  void aFailureKeepsItsMeaningAndItsText(Exception failure, Class<ScanException> expected) {
    Reading host =
        ranges -> {
          if (failure instanceof IOException) {
            throw (IOException) failure;
          }
          throw (RuntimeException) failure;
        };
    ScanOptions options = ScanOptions.defaults().withHost(host);
    ScanException thrown = assertThrowsExactly(expected, () -> Rows.read(table.open(options)));
    assertTrue(thrown.getMessage().contains(TEXT), thrown.getMessage());
    assertArrayEquals(new Throwable[] {failure}, thrown.getSuppressed());
  }

  @Test
  void aHostThatReadsNoFilesIsAskedForNone() throws Exception {
    ScanOptions options = ScanOptions.defaults().withHost(new ScanHost() {});
    assertEquals(table.rows, Rows.read(table.open(options)));
  }
}
