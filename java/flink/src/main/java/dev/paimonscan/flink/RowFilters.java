package dev.paimonscan.flink;

import dev.paimonscan.table.internal.engines.EngineFilters;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;

/** The parts of a query's filter that may drop single rows of a split. Each is null for none. */
final class RowFilters {
  private RowFilters() {}

  /** The part that means to Paimon what it does in SQL. */
  static Predicate exact(FileStoreTable table, RowType readType, Predicate filter, Split split) {
    List<String> columns = columns(table, readType, split);
    return part(filter, each -> EngineFilters.meansTheSame(each, columns));
  }

  /** That part, and tests of floats that pass every row which they pass in SQL. */
  static Predicate widened(FileStoreTable table, RowType readType, Predicate filter, Split split) {
    List<String> columns = columns(table, readType, split);
    List<Predicate> parts = new ArrayList<>();
    for (Predicate each : PredicateBuilder.splitAnd(filter)) {
      EngineFilters.forRows(each, table, columns, false).ifPresent(parts::add);
    }
    return parts.isEmpty() ? null : PredicateBuilder.and(parts);
  }

  /** The part that rows must fail for Paimon's reader to skip them. */
  static Predicate prunable(FileStoreTable table, RowType readType, Predicate filter, Split split) {
    return within(table, filter, columns(table, readType, split));
  }

  /** The part that names only these columns. */
  static Predicate within(FileStoreTable table, Predicate filter, List<String> columns) {
    Set<String> others = new HashSet<>(table.rowType().getFieldNames());
    others.removeAll(columns);
    return part(filter, each -> !PredicateBuilder.containsFields(each, others));
  }

  private static List<String> columns(FileStoreTable table, RowType readType, Split split) {
    // Paimon applies no filter on a column that it does not return.
    List<String> columns = new ArrayList<>(readType.getFieldNames());
    // An update that leaves a value filter must still arrive, or the old row would stay.
    if (!table.primaryKeys().isEmpty()
        && (!(split instanceof DataSplit) || ((DataSplit) split).isStreaming())) {
      columns.retainAll(table.primaryKeys());
    }
    return columns;
  }

  /** A test of rows of the read type. A filter numbers its columns as the table does. */
  static java.util.function.Predicate<InternalRow> test(
      FileStoreTable table, RowType readType, Predicate part) {
    int[] places =
        table.rowType().getFieldNames().stream().mapToInt(readType::getFieldIndex).toArray();
    ProjectedRow asInTable = ProjectedRow.from(places);
    return row -> part == null || part.test(asInTable.replaceRow(row));
  }

  static Predicate part(Predicate filter, java.util.function.Predicate<Predicate> wanted) {
    List<Predicate> parts =
        PredicateBuilder.splitAnd(filter).stream().filter(wanted).collect(Collectors.toList());
    return parts.isEmpty() ? null : PredicateBuilder.and(parts);
  }
}
