package dev.paimonscan.flink;

import dev.paimonscan.table.internal.planning.SoundBounds;
import java.io.IOException;
import java.util.Objects;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;

/**
 * Tells whether Paimon's reader would skip matching rows of a split, by the {@linkplain SoundBounds
 * wrong bounds} of an ORC file. The answer must be exact, since a split that Paimon reads rightly
 * must be counted as Paimon counts it.
 */
final class WrongPruning {
  private WrongPruning() {}

  static boolean losesRows(FileStoreTable table, RowType readType, Predicate filter, Split split)
      throws IOException {
    if (!SoundBounds.mayHoldOrc(split)) {
      return false;
    }
    Predicate sound = SoundBounds.butForNaN(filter, table);
    if (Objects.equals(sound, filter)) {
      return false;
    }
    Predicate tested = RowFilters.prunable(table, readType, filter, split);
    return matches(table, readType, filter, tested, split)
        < matches(table, readType, sound, tested, split);
  }

  private static long matches(
      FileStoreTable table, RowType readType, Predicate pruning, Predicate tested, Split split)
      throws IOException {
    java.util.function.Predicate<InternalRow> test = RowFilters.test(table, readType, tested);
    long matches = 0;
    try (PrunedRows rows = new PrunedRows(table, readType, pruning, split)) {
      for (InternalRow row; (row = rows.next()) != null; ) {
        matches += test.test(row) ? 1 : 0;
      }
    }
    return matches;
  }
}
