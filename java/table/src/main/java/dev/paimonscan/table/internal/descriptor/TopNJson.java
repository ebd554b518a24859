package dev.paimonscan.table.internal.descriptor;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.predicate.SortValue;
import org.apache.paimon.predicate.TopN;
import org.apache.paimon.types.RowType;

/** Paimon's {@code TopN} as a descriptor's. */
final class TopNJson {
  private TopNJson() {}

  /** {@code null} if it does not order by the table's own columns, so that all rows are read. */
  static Map<String, Object> of(Object paimons, RowType table) {
    TopN top = (TopN) paimons;
    List<Object> orders = new ArrayList<>();
    for (SortValue sort : top.orders()) {
      int index = table.getFieldIndex(sort.field().name());
      if (index < 0 || !table.getTypeAt(index).equalsIgnoreNullable(sort.field().type())) {
        return null;
      }
      Map<String, Object> order = new LinkedHashMap<>();
      order.put("column", sort.field().name());
      order.put("descending", sort.direction() == SortValue.SortDirection.DESCENDING);
      order.put("nullsFirst", sort.nullOrdering() == SortValue.NullOrdering.NULLS_FIRST);
      orders.add(order);
    }
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("orderBy", orders);
    json.put("limit", top.limit());
    return top.limit() < 0 ? null : json;
  }
}
