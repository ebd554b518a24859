package dev.paimonscan.table.internal.descriptor;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.predicate.Equal;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.In;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;

/**
 * Weakens a hint such as {@code (a, b) IN (...)} to a list for each column. The host tests the rows
 * anyway, and handing thousands of tuples to the library costs more than the rows that they spare.
 */
public final class TupleLists {
  private static final int FEWEST_TUPLES = 1000;

  private TupleLists() {}

  public static Predicate weakened(Predicate hint) {
    List<Predicate> parts = new ArrayList<>();
    for (Predicate part : PredicateBuilder.splitAnd(hint)) {
      List<Predicate> branches = PredicateBuilder.splitOr(part);
      List<Predicate> lists = branches.size() < FEWEST_TUPLES ? null : lists(branches);
      parts.add(lists == null || lists.isEmpty() ? part : PredicateBuilder.and(lists));
    }
    return parts.isEmpty() ? hint : PredicateBuilder.and(parts);
  }

  /** A list of values for each column that every branch fixes. */
  private static List<Predicate> lists(List<Predicate> branches) {
    Map<FieldRef, List<Object>> values = new LinkedHashMap<>();
    for (Predicate branch : branches) {
      Map<FieldRef, Object> fixed = new HashMap<>();
      for (Predicate test : PredicateBuilder.splitAnd(branch)) {
        LeafPredicate leaf = test instanceof LeafPredicate ? (LeafPredicate) test : null;
        FieldRef column = leaf == null ? null : FilterJson.plainColumn(leaf);
        if (column != null && leaf.function() instanceof Equal) {
          fixed.put(column, leaf.literals().get(0));
        }
      }
      fixed.forEach(
          (column, value) -> values.computeIfAbsent(column, key -> new ArrayList<>()).add(value));
    }
    List<Predicate> lists = new ArrayList<>();
    values.forEach(
        (column, list) -> {
          if (list.size() == branches.size()) {
            lists.add(
                new LeafPredicate(In.INSTANCE, column.type(), column.index(), column.name(), list));
          }
        });
    return lists;
  }
}
