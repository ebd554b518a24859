package dev.paimonscan.table.internal.planning;

import dev.paimonscan.compat.Release;
import dev.paimonscan.table.internal.builder.BranchView;
import dev.paimonscan.table.internal.builder.Query;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.descriptor.FilterJson;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.source.TableScan;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;

/**
 * Sets up Paimon's planner for reads of data files, and keeps from it what it is known to get
 * wrong.
 */
public final class DataPlanning {
  private DataPlanning() {}

  public static TableScan batchScan(TableParts parts, Query query) {
    List<String> partitionKeys = parts.own.partitionKeys();
    boolean hasFallback = parts.branches.size() > 1;
    Predicate filter = SoundBounds.of(query.filter, parts.own);
    if (hasFallback && Release.hostIsBefore(Release.V1_4)) {
      // Paimon 1.3 takes a partition whose files were all pruned for one that the branch lacks.
      filter = testsOf(filter, partitionKeys);
    }
    boolean limited = mayLimit(query, partitionKeys);
    // Made even if it is not used, since that runs the decorators' checks.
    TableScan scan = planner(parts, parts.table, query, filter, limited).newScan();
    boolean firstSuffices =
        parts.branches.size() == 2
            && parts.branches.get(1).coreOptions().queryAuthEnabled()
            && FallbackPartitions.noneSelected(parts, query, testsOf(query.filter, partitionKeys));
    (firstSuffices ? parts.branches.subList(0, 1) : parts.branches)
        .forEach(BranchView::checkPublished);
    Table instead = null;
    if (firstSuffices) {
      instead = parts.over(parts.branches.get(0));
    } else if (hasFallback && parts.decorated != parts.bare && "ro".equals(parts.systemTable)) {
      // Older releases look for the fallback branch only directly under $ro.
      instead = parts.over(parts.bare);
    }
    return instead == null ? scan : planner(parts, instead, query, filter, limited).newScan();
  }

  public static StreamTableScan streamScan(TableParts parts, Query query) {
    Predicate filter = SoundBounds.of(query.filter, parts.own);
    return planner(parts, parts.table, query, filter, true).newStreamScan();
  }

  /**
   * Under data evolution the planner leaves out files that hold no column of the read type, yet the
   * filter needs its own. And older releases ask authorization only for the read type.
   */
  private static ReadBuilder planner(
      TableParts parts, Table table, Query query, Predicate filter, boolean limited) {
    ReadBuilder builder = query.replay(table, filter, limited);
    if (query.filter == null
        || !parts.own.coreOptions().dataEvolutionEnabled() && !parts.needsAuthorization()) {
      return builder;
    }
    Set<String> tested = new HashSet<>();
    FilterJson.addColumns(query.filter, tested);
    Map<Integer, DataField> fields = new LinkedHashMap<>();
    builder.readType().getFields().forEach(field -> fields.put(field.id(), field));
    for (DataField field : table.rowType().getFields()) {
      if (tested.contains(field.name())) {
        fields.put(field.id(), field);
      }
    }
    List<DataField> needed = new ArrayList<>(fields.values());
    // A read type is set only if need be: given one, Paimon 1.4 can leave out files of BLOBs.
    boolean covered = needed.equals(builder.readType().getFields());
    return covered ? builder : builder.withReadType(new RowType(needed));
  }

  /** Whether Paimon may see the limit: some releases count rows that the filter has yet to test. */
  public static boolean mayLimit(Query query, List<String> partitionKeys) {
    return query.filter == null || testsOnly(query.filter, partitionKeys);
  }

  private static Predicate testsOf(Predicate filter, List<String> columns) {
    List<Predicate> tests = new ArrayList<>(PredicateBuilder.splitAnd(filter));
    tests.removeIf(test -> !testsOnly(test, columns));
    return tests.isEmpty() ? null : PredicateBuilder.and(tests);
  }

  private static boolean testsOnly(Predicate filter, List<String> columns) {
    if (filter instanceof CompoundPredicate) {
      return ((CompoundPredicate) filter)
          .children().stream().allMatch(child -> testsOnly(child, columns));
    }
    FieldRef field =
        filter instanceof LeafPredicate ? FilterJson.plainColumn((LeafPredicate) filter) : null;
    return field != null && columns.contains(field.name());
  }
}
