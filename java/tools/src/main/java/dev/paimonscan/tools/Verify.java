package dev.paimonscan.tools;

import dev.paimonscan.ScanException;
import dev.paimonscan.table.NativeReadBuilder;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReaderIterator;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;

/**
 * Reads each split of a table with Paimon's reader and with the native one, and reports how they
 * compare.
 */
public final class Verify {
  private static final int SPLITS_LISTED = 5;

  private final Table table;
  private final Side java;
  private final Side nativeSide;
  private final Map<String, List<Integer>> fallbacks = new LinkedHashMap<>();
  private final Map<String, List<Integer>> failures = new LinkedHashMap<>();
  private final List<Integer> differing = new ArrayList<>();
  private String firstDifference;
  private int equalSplits;
  private long equalRows;

  Verify(Table table, TableRead javaRead, TableRead nativeRead) {
    this.table = table;
    java = new Side(javaRead);
    nativeSide = new Side(nativeRead);
  }

  /**
   * Returns false if rows differ or a reader fails. A split that would fall back is reported, but
   * is not a failure.
   */
  public static boolean run(Table table, PrintStream report, PrintStream progress) {
    Verify verify =
        new Verify(
            table, table.newReadBuilder().newRead(), NativeReadBuilder.strict(table).newRead());
    List<Split> splits = NativeReadBuilder.of(table).newScan().plan().splits();
    requireData(table, splits);
    return verify.run(splits, report, progress);
  }

  /** A metadata table's split is one that only the native reader takes. */
  static void requireData(Table table, List<Split> splits) {
    if (splits.stream()
        .anyMatch(split -> split.getClass().getName().startsWith("dev.paimonscan."))) {
      throw new IllegalArgumentException(
          table.name() + " is a metadata table, and only data files are compared");
    }
  }

  boolean run(List<Split> splits, PrintStream report, PrintStream progress) {
    long shown = System.nanoTime();
    for (int done = 0; done < splits.size(); done++) {
      if (done == 0 || System.nanoTime() - shown > TimeUnit.SECONDS.toNanos(2)) {
        progress.printf(
            "Reading split %,d of %,d; %,d rows equal so far%n",
            done + 1, splits.size(), equalRows);
        shown = System.nanoTime();
      }
      compare(splits.get(done), done + 1);
    }
    report.printf(
        "%s: %,d of %,d splits are equal, with %,d rows.%n",
        table.name(), equalSplits, splits.size(), equalRows);
    if (equalSplits > 0) {
      report.printf(
          "Time in those: Paimon Java %.3f s, native %.3f s.%n",
          java.totalNanos / 1e9, nativeSide.totalNanos / 1e9);
    }
    fallbacks.forEach(
        (reason, numbers) -> report.println("Would fall back, " + list(numbers) + ": " + reason));
    failures.forEach(
        (reason, numbers) -> report.println("FAILED, " + list(numbers) + ": " + reason));
    if (firstDifference != null) {
      report.println("DIFFERENT, " + list(differing) + ". " + firstDifference);
    }
    return failures.isEmpty() && differing.isEmpty();
  }

  private void compare(Split split, int number) {
    String reader = "the native reader";
    try {
      if (equalSplits == 0) {
        // Loading the library and classes is not reading.
        nativeSide.warmUp(split);
        reader = "Paimon Java";
        java.warmUp(split);
      }
      // Whichever goes second finds the files cached, so they take turns.
      for (Side side :
          number % 2 == 1 ? new Side[] {nativeSide, java} : new Side[] {java, nativeSide}) {
        reader = side == java ? "Paimon Java" : "the native reader";
        side.digest(split);
      }
      reader = "comparing rows";
      String difference =
          java.last.hash == nativeSide.last.hash && java.last.rows == nativeSide.last.rows
              ? null
              : firstDifferingRow(split, number);
      if (difference == null) {
        equalSplits++;
        equalRows += java.last.rows;
        java.totalNanos += java.lastNanos;
        nativeSide.totalNanos += nativeSide.lastNanos;
      } else {
        differing.add(number);
        firstDifference = firstDifference == null ? difference : firstDifference;
      }
    } catch (ScanException.Unsupported refusal) {
      fallbacks.computeIfAbsent(reason(refusal), key -> new ArrayList<>()).add(number);
    } catch (Exception failure) {
      failures
          .computeIfAbsent(reader + ": " + Failures.describe(failure), key -> new ArrayList<>())
          .add(number);
    }
  }

  /**
   * Without the places that lead the message, so that splits refused for one reason are reported
   * once.
   */
  private static String reason(ScanException refusal) {
    return refusal.getMessage().replaceFirst("^((table|split|file) \\S+: )+", "");
  }

  /** {@code null} if the readers differ only where order or encoding has no meaning. */
  @SuppressWarnings("try") // Paimon's close() is declared to throw any exception.
  private String firstDifferingRow(Split split, int number) throws Exception {
    Rows rows = new Rows(table.rowType(), table.options());
    try (RecordReaderIterator<InternalRow> expected =
            new RecordReaderIterator<>(java.read.createReader(split));
        RecordReaderIterator<InternalRow> actual =
            new RecordReaderIterator<>(nativeSide.read.createReader(split))) {
      for (long row = 1; expected.hasNext() | actual.hasNext(); row++) {
        List<Object> left = expected.hasNext() ? rows.of(expected.next()) : null;
        List<Object> right = actual.hasNext() ? rows.of(actual.next()) : null;
        if (!Objects.equals(left, right)) {
          List<String> columns = rows.differingColumns(left, right);
          return String.format(
              "First at row %,d of split %,d%s%s:%n  Paimon Java: %s%n  native:      %s",
              row,
              number,
              split instanceof DataSplit ? " (" + ((DataSplit) split).bucketPath() + ")" : "",
              columns.isEmpty() ? "" : ", in " + String.join(", ", columns),
              rows.describe(left),
              rows.describe(right));
        }
      }
    }
    return null;
  }

  private static String list(List<Integer> numbers) {
    String first =
        numbers
            .subList(0, Math.min(numbers.size(), SPLITS_LISTED))
            .toString()
            .replaceAll("[\\[\\]]", "");
    String rest =
        numbers.size() > SPLITS_LISTED ? " and " + (numbers.size() - SPLITS_LISTED) + " more" : "";
    return (numbers.size() == 1 ? "split " : "splits ") + first + rest;
  }

  /** One of the two readers. */
  private final class Side {
    final TableRead read;
    Digest last;
    long lastNanos;
    long totalNanos;

    Side(TableRead read) {
      this.read = read;
    }

    @SuppressWarnings("try")
    void warmUp(Split split) throws Exception {
      try (RecordReaderIterator<InternalRow> rows =
          new RecordReaderIterator<>(read.createReader(split))) {
        if (rows.hasNext()) {
          new Digest(table.rowType()).add(rows.next());
        }
      }
    }

    void digest(Split split) throws IOException {
      last = new Digest(table.rowType());
      long start = System.nanoTime();
      read.createReader(split).forEachRemaining(last::add);
      lastNanos = System.nanoTime() - start;
    }
  }
}
