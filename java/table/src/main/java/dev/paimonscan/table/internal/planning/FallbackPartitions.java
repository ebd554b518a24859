package dev.paimonscan.table.internal.planning;

import dev.paimonscan.compat.ReadInternals;
import dev.paimonscan.compat.SplitLayouts;
import dev.paimonscan.table.internal.builder.Query;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.descriptor.FilterJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.Split;

/** Which partitions come from the second branch of a pair. */
public final class FallbackPartitions {
  private FallbackPartitions() {}

  /**
   * Whether the first branch has every partition that {@code filter}, which tests only partition
   * columns, selects. Paimon would want the right to read the second branch just to find that out.
   */
  static boolean noneSelected(TableParts parts, Query query, Predicate filter) {
    FileStoreTable first = parts.branches.get(0);
    if (testsMaskedColumn(first, filter)) {
      return false;
    }
    Set<BinaryRow> served = new HashSet<>(partitions(parts.over(first), query, filter));
    double mostSelected = 1;
    for (String key : first.partitionKeys()) {
      mostSelected *= mostValues(filter, key);
    }
    if (served.size() >= mostSelected) {
      return true;
    }
    FileStoreTable second = parts.branches.get(1);
    Map<String, String> options = new HashMap<>(second.options());
    options.remove(CoreOptions.QUERY_AUTH_ENABLED.key());
    // The listing is never shown: it only decides whether to ask for authorization.
    return served.containsAll(
        partitions(parts.over(second.copy(second.schema().copy(options))), query, filter));
  }

  /**
   * Paimon lists the first branch and then plans it, so a partition that it gains in between comes
   * from both branches. This drops the second's copy.
   */
  public static List<Split> withoutOverlap(List<? extends Split> splits) {
    Set<BinaryRow> served = new HashSet<>();
    for (Split split : splits) {
      if (!SplitLayouts.isOfSecondBranch(split)) {
        SplitLayouts.partition(split).ifPresent(served::add);
      }
    }
    List<Split> kept = new ArrayList<>(splits);
    kept.removeIf(
        split ->
            SplitLayouts.isOfSecondBranch(split)
                && SplitLayouts.partition(split).filter(served::contains).isPresent());
    return kept;
  }

  /** A listing says nothing of masked values, and Paimon has its own answer to such a filter. */
  private static boolean testsMaskedColumn(FileStoreTable branch, Predicate filter) {
    if (filter == null || !ReadInternals.MASKS.exists()) {
      return false;
    }
    Set<String> tested = new HashSet<>();
    FilterJson.addColumns(filter, tested);
    Object rules =
        ReadInternals.AUTHORIZE.call(
            branch.catalogEnvironment().tableQueryAuth(branch.coreOptions()),
            new ArrayList<>(tested));
    Map<String, String> masks = rules == null ? null : ReadInternals.MASKS.call(rules);
    return masks != null && tested.stream().anyMatch(masks::containsKey);
  }

  /** How many values of {@code column} can pass, at most. */
  private static double mostValues(Predicate filter, String column) {
    if (filter instanceof CompoundPredicate) {
      CompoundPredicate compound = (CompoundPredicate) filter;
      return compound.children().stream()
          .map(child -> mostValues(child, column))
          .reduce(FilterJson.isAnd(compound) ? Math::min : Double::sum)
          .orElse(Double.POSITIVE_INFINITY);
    }
    if (filter instanceof LeafPredicate) {
      LeafPredicate leaf = (LeafPredicate) filter;
      FieldRef field = FilterJson.plainColumn(leaf);
      if (field != null
          && field.name().equals(column)
          && FilterJson.paimonName(leaf.function()).matches("Equal|In|IsNull")) {
        return Math.max(1, leaf.literals().size());
      }
    }
    return Double.POSITIVE_INFINITY;
  }

  private static List<BinaryRow> partitions(Table table, Query query, Predicate filter) {
    return query.replay(table, filter, false).newScan().listPartitions();
  }
}
