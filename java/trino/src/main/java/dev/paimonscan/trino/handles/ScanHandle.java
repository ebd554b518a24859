package dev.paimonscan.trino.handles;

import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.OptionalLong;

/**
 * A table and the parts of a query that were pushed into its scan. Plans and the query's JSON show
 * it.
 *
 * @param filter no row that fails it is returned
 * @param hint Trino tests it again
 * @param limit at least so many rows are returned: the best by {@code order}, if that is not empty
 * @param count if present, the scan returns this number as its only row
 */
public record ScanHandle(
    TableVersion table,
    List<Column> columns,
    TupleDomain<Column> filter,
    TupleDomain<Column> hint,
    OptionalLong limit,
    List<Order> order,
    OptionalLong count)
    implements ConnectorTableHandle {
  /** A key of a top-N. */
  public record Order(Column column, SortOrder direction) {
    @Override
    public String toString() {
      return column + " " + direction;
    }
  }

  public static ScanHandle of(TableVersion table, List<Column> columns) {
    return new ScanHandle(
        table,
        columns,
        TupleDomain.all(),
        TupleDomain.all(),
        OptionalLong.empty(),
        List.of(),
        OptionalLong.empty());
  }

  public ScanHandle withColumns(List<Column> columns) {
    return new ScanHandle(table, columns, filter, hint, limit, order, count);
  }

  public ScanHandle withFilters(TupleDomain<Column> filter, TupleDomain<Column> hint) {
    return new ScanHandle(table, columns, filter, hint, limit, order, count);
  }

  public ScanHandle withLimit(long limit, List<Order> order) {
    return new ScanHandle(table, columns, filter, hint, OptionalLong.of(limit), order, count);
  }

  public ScanHandle withCount(Column result, long count) {
    return new ScanHandle(
        table, List.of(result), filter, hint, limit, order, OptionalLong.of(count));
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(table.toString());
    filter
        .getDomains()
        .filter(tests -> !tests.isEmpty())
        .ifPresent(tests -> text.append(" filter=").append(tests.keySet()));
    hint.getDomains()
        .filter(tests -> !tests.isEmpty())
        .ifPresent(tests -> text.append(" hint=").append(tests.keySet()));
    limit.ifPresent(rows -> text.append(" limit=").append(rows));
    if (!order.isEmpty()) {
      text.append(" order=").append(order);
    }
    count.ifPresent(rows -> text.append(" count=").append(rows));
    return text.toString();
  }
}
