package dev.paimonscan.flink;

import dev.paimonscan.compat.OwnOptions;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a position in a split that has no {@linkplain MarkingSource mark}. Either Paimon's catalog
 * stored it, and it counts the rows of Paimon's reader, or it is of our version 1, and counts only
 * those that pass the {@linkplain RowFilters#exact exact part} of the filter. The bytes are alike.
 *
 * <p>A checkpoint falls between two batches. So a count at which no batch of Paimon's reader ends
 * is ours, and any other is taken as Paimon's, which can repeat rows but loses none. The option
 * {@code paimon-scan.previous-catalog} settles it.
 */
final class EarlierPositions implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(EarlierPositions.class);
  private static final String BATCH_SIZE = "read.batch-size";
  private static final String REMEDY =
      OwnOptions.PREVIOUS_CATALOG + " to the type of the catalog that took the savepoint";

  private final FileStoreTable table;
  private final RowType readType;
  private final Predicate filter;

  /** The option's value, or {@code null}. */
  private final String previous;

  EarlierPositions(FileStoreTable table, RowType readType, Predicate filter) {
    this.table = table;
    this.readType = readType;
    this.filter = filter;
    String value = table.options().get(OwnOptions.PREVIOUS_CATALOG);
    previous = value == null ? null : value.trim().toLowerCase(Locale.ROOT);
    if (!Arrays.asList(null, FlinkCatalogFactory.PAIMON_TYPE, FlinkCatalogFactory.TYPE)
        .contains(previous)) {
      throw new IllegalArgumentException(
          OwnOptions.PREVIOUS_CATALOG + " is '" + value + "', not paimon or paimon-scan");
    }
  }

  long asPaimonCounts(Split split, long count) throws IOException {
    if (count == 0 || filter == null || FlinkCatalogFactory.PAIMON_TYPE.equals(previous)) {
      return count;
    }
    long converted = fromVersion1(split, count);
    if (converted < 0 || converted == count) {
      return count;
    }
    if (previous != null) {
      return converted;
    }
    if (endsABatch(table, split, count)) {
      LOG.warn(
          "{} resumes at row {} of a split, as Paimon's catalog counts. If paimon-scan 0.1.0 took the"
              + " savepoint, rows will be repeated: then set {}",
          table.fullName(),
          count,
          REMEDY);
      return count;
    }
    // A job keeps the options that it started with.
    for (String size : batchSizesOfThePast()) {
      if (endsABatch(
          table.copyWithoutTimeTravel(Collections.singletonMap(BATCH_SIZE, size)), split, count)) {
        throw new SuppressRestartsException(
            new IllegalStateException(
                "Cannot tell how the savepoint counts the rows of "
                    + table.fullName()
                    + ", since "
                    + BATCH_SIZE
                    + " has changed. Set "
                    + REMEDY));
      }
    }
    return converted;
  }

  private Set<String> batchSizesOfThePast() {
    String usual = CoreOptions.READ_BATCH_SIZE.defaultValue().toString();
    Set<String> sizes = new HashSet<>();
    table
        .schemaManager()
        .listAll()
        .forEach(schema -> sizes.add(schema.options().getOrDefault(BATCH_SIZE, usual)));
    sizes.remove(table.options().getOrDefault(BATCH_SIZE, usual));
    return sizes;
  }

  private boolean endsABatch(FileStoreTable sized, Split split, long count) throws IOException {
    try (PrunedRows rows = new PrunedRows(sized, readType, filter, split)) {
      while (rows.count < count && rows.next() != null) {
        // Only their number matters.
      }
      return rows.count == count && rows.batch.next() == null;
    }
  }

  /**
   * Negative if version 1 had fewer rows. Both readers give every row that passes the whole filter,
   * so the place is found by those, and then by the rows since the last of them.
   */
  private long fromVersion1(Split split, long count) throws IOException {
    Predicate exactPart = RowFilters.exact(table, readType, filter, split);
    java.util.function.Predicate<InternalRow> exact = RowFilters.test(table, readType, exactPart);
    java.util.function.Predicate<InternalRow> whole =
        RowFilters.test(table, readType, RowFilters.prunable(table, readType, filter, split));
    long passed = 0;
    long since = 0;
    try (PrunedRows rows = new PrunedRows(table, readType, exactPart, split)) {
      for (long left = count; left > 0; ) {
        InternalRow row = rows.next();
        if (row == null) {
          return -1;
        }
        if (exact.test(row)) {
          left--;
          boolean passes = whole.test(row);
          passed += passes ? 1 : 0;
          since = passes ? 0 : since + 1;
        }
      }
    }
    try (PrunedRows rows = new PrunedRows(table, readType, filter, split)) {
      for (InternalRow row; passed + since > 0 && (row = rows.next()) != null; ) {
        if (whole.test(row)) {
          if (passed == 0) {
            return rows.count - 1;
          }
          passed--;
        } else if (passed == 0 && exact.test(row)) {
          since--;
        }
      }
      return rows.count;
    }
  }
}
