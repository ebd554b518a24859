package dev.paimonscan.table;

import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.paimon.catalog.TableQueryAuthResult;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.UpperTransform;
import org.apache.paimon.table.source.QueryAuthSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.utils.JsonSerdeUtil;

/** A row filter and a mask, as a REST catalog gives them. Paimon 1.3 lacks these classes. */
final class CatalogRules {
  private CatalogRules() {}

  static List<Split> around(List<Split> splits, Predicate filter, FieldRef inUpperCase) {
    String mask =
        JsonSerdeUtil.toFlatJson(
            new UpperTransform(Collections.<Object>singletonList(inUpperCase)));
    TableQueryAuthResult rules =
        new TableQueryAuthResult(
            Collections.singletonList(JsonSerdeUtil.toFlatJson(filter)),
            Collections.singletonMap(inUpperCase.name(), mask));
    return splits.stream()
        .map(split -> new QueryAuthSplit(split, rules))
        .collect(Collectors.toList());
  }
}
