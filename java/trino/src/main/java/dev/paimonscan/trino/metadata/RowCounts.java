package dev.paimonscan.trino.metadata;

import dev.paimonscan.trino.catalog.SeenTable;
import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.handles.ScanHandle;
import dev.paimonscan.trino.planning.Planner;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.stats.ColStats;
import org.apache.paimon.stats.Statistics;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;

/** How many rows a scan returns, by the table's metadata alone. */
final class RowCounts {
  private RowCounts() {}

  /** Present only if no merge, filter or option can change the number that the manifests give. */
  static OptionalLong exact(SeenTable seen, ScanHandle scan) {
    Optional<FileStoreTable> table = seen.plain().filter(RowCounts::returnsEveryStoredRow);
    if (table.isEmpty()
        || !scan.hint().isAll()
        || !scan.filter()
            .filter((column, domain) -> !table.get().partitionKeys().contains(column.root()))
            .isAll()) {
      return OptionalLong.empty();
    }
    long rows = 0;
    for (Split split : splits(seen, scan)) {
      if (!isCounted(split, table.get())) {
        return OptionalLong.empty();
      }
      rows += split.mergedRowCount().getAsLong();
    }
    return OptionalLong.of(rows);
  }

  /**
   * An upper bound: the stored rows of the files that the filter leaves. Distinct values and NULLs
   * come from Paimon's {@code ANALYZE}.
   */
  static TableStatistics estimate(SeenTable seen, ScanHandle scan) {
    if (scan.count().isPresent()) {
      return TableStatistics.builder().setRowCount(Estimate.of(1)).build();
    }
    if (seen.plain().isEmpty()) {
      return TableStatistics.empty();
    }
    FileStoreTable table = seen.plain().get();
    long rows =
        splits(seen, scan).stream()
            .mapToLong(split -> split.mergedRowCount().orElse(split.rowCount()))
            .sum();
    TableStatistics.Builder statistics = TableStatistics.builder().setRowCount(Estimate.of(rows));
    Optional<Statistics> analyzed = table.statistics();
    for (Column column : scan.columns()) {
      ColumnStatistics.Builder known = ColumnStatistics.builder();
      if (!column.nested()) {
        analyzed.ifPresent(
            all ->
                add(
                    known,
                    all.colStats().get(column.root()),
                    all.mergedRecordCount().orElse(0),
                    rows));
      }
      if (table.primaryKeys().equals(column.path())) {
        known.setNullsFraction(Estimate.zero()).setDistinctValuesCount(Estimate.of(rows));
      }
      statistics.setColumnStatistics(column, known.build());
    }
    return statistics.build();
  }

  private static void add(
      ColumnStatistics.Builder known, ColStats<?> analyzed, long rowsThen, long rows) {
    if (analyzed != null && rowsThen > 0) {
      analyzed
          .distinctCount()
          .ifPresent(count -> known.setDistinctValuesCount(Estimate.of(Math.min(count, rows))));
      analyzed
          .nullCount()
          .ifPresent(
              count -> known.setNullsFraction(Estimate.of(Math.min((double) count / rowsThen, 1))));
    }
  }

  /** The optimizer asks many times, with other columns each time. */
  private static List<Split> splits(SeenTable seen, ScanHandle scan) {
    ScanHandle rowsOnly =
        ScanHandle.of(scan.table(), List.of()).withFilters(scan.filter(), TupleDomain.all());
    return seen.plannedOnce(rowsOnly, () -> Planner.splitsToCount(seen, rowsOnly));
  }

  private static boolean returnsEveryStoredRow(FileStoreTable table) {
    CoreOptions options = table.coreOptions();
    return !(table instanceof FallbackReadFileStoreTable)
        && !options.dataEvolutionEnabled()
        && !options.scanIgnoreLostFile()
        && !options.scanIgnoreCorruptFile();
  }

  /** Old writers did not record how many of a file's records are deletes. */
  private static boolean isCounted(Split split, FileStoreTable table) {
    return split instanceof DataSplit data
        && !data.isStreaming()
        && data.mergedRowCount().isPresent()
        && (table.primaryKeys().isEmpty()
            || data.dataFiles().stream()
                .allMatch(file -> file.deleteRowCount().equals(Optional.of(0L))));
  }
}
