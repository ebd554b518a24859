package dev.paimonscan.trino.reading;

import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.handles.ScanHandle;
import dev.paimonscan.trino.types.Filters;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import org.apache.paimon.types.RowType;

/**
 * For a top-N that the library cannot rank: finds how good a row's first key must be, given the
 * rows that one split has returned.
 */
final class TopBar {
  private static final int MOST_ROWS = 100_000;

  private final ScanHandle.Order key;
  private final int channel;
  private final long limit;

  /** The best values that are not NULL, the worst of them first. */
  private final PriorityQueue<Object> best;

  private long pages;

  private TopBar(ScanHandle.Order key, int channel, long limit) {
    this.key = key;
    this.channel = channel;
    this.limit = limit;
    best = new PriorityQueue<>(key.direction().isAscending() ? Collections.reverseOrder() : null);
  }

  /** Empty if the scan has no top-N, or the library has it. */
  static Optional<TopBar> of(ScanHandle scan, RowType tableType, RowType readType) {
    if (Filters.ranksAlike(tableType, scan.order()) || scan.limit().getAsLong() > MOST_ROWS) {
      return Optional.empty();
    }
    ScanHandle.Order key = scan.order().getFirst();
    return Optional.of(
        new TopBar(key, readType.getFieldIndex(key.column().root()), scan.limit().getAsLong()));
  }

  /**
   * What later rows must pass. It looks at pages 1, 2, 4, 8 and so on, which bounds its cost and
   * the number of filters.
   */
  Optional<TupleDomain<Column>> after(Page page) {
    if (Long.bitCount(++pages) != 1) {
      return Optional.empty();
    }
    Type type = key.column().type();
    Block values = page.getBlock(channel);
    for (int row = 0; row < page.getPositionCount(); row++) {
      if (!values.isNull(row)) {
        best.add(TypeUtils.readNativeValue(type, values, row));
      }
      if (best.size() > limit) {
        best.remove();
      }
    }
    if (best.size() < limit) {
      return Optional.empty();
    }
    Range asGood =
        key.direction().isAscending()
            ? Range.lessThanOrEqual(type, best.peek())
            : Range.greaterThanOrEqual(type, best.peek());
    return Optional.of(
        TupleDomain.withColumnDomains(
            Map.of(
                key.column(),
                Domain.create(ValueSet.ofRanges(asGood), key.direction().isNullsFirst()))));
  }
}
