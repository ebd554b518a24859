package dev.paimonscan.flink;

import dev.paimonscan.table.internal.planning.SoundBounds;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;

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
    ProjectedRow unsigned = new UnsignedZeros(readType.getFieldCount());
    long matches = 0;
    try (PrunedRows rows = new PrunedRows(table, readType, pruning, split)) {
      for (InternalRow row; (row = rows.next()) != null; ) {
        matches += test.test(row) || test.test(unsigned.replaceRow(row)) ? 1 : 0;
      }
    }
    return matches;
  }

  /** A row in which -0.0 is 0.0, as it is to Flink. */
  private static final class UnsignedZeros extends ProjectedRow {
    UnsignedZeros(int columns) {
      super(IntStream.range(0, columns).toArray());
    }

    @Override
    public float getFloat(int column) {
      return super.getFloat(column) + 0f;
    }

    @Override
    public double getDouble(int column) {
      return super.getDouble(column) + 0d;
    }
  }
}
