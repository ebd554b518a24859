package dev.paimonscan.table;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.IsNotNull;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.source.TableScan;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;

/**
 * Sets up Paimon's planner for reads of data files, and keeps from it what it is known to get
 * wrong.
 */
final class DataPlanning {
  private DataPlanning() {}

  static TableScan batchScan(TableParts parts, Query query) {
    List<String> partitionKeys = parts.own.partitionKeys();
    boolean hasFallback = parts.branches.size() > 1;
    Predicate filter = withoutUnsoundBounds(query.filter, partitionKeys);
    if (hasFallback && PaimonRelease.hostIsBefore(PaimonRelease.V1_4)) {
      // Paimon 1.3 takes a partition whose files were all pruned for one that the branch lacks.
      filter = partitionTests(filter, partitionKeys);
    }
    boolean limited = mayLimit(query, partitionKeys);
    // Made even if it is not used, since that runs the decorators' checks.
    TableScan scan = planner(parts, parts.table, query, filter, limited).newScan();
    for (FileStoreTable branch : parts.branches) {
      BranchView.checkPublished(branch);
    }
    Table instead = null;
    if (parts.branches.size() == 2 && isRefusedNeedlessly(parts, query)) {
      instead = parts.over(parts.branches.get(0));
    } else if (hasFallback && parts.decorated != parts.bare && "ro".equals(parts.systemTable)) {
      // Older releases look for the fallback branch only directly under $ro.
      instead = parts.over(parts.bare);
    }
    return instead == null ? scan : planner(parts, instead, query, filter, limited).newScan();
  }

  static StreamTableScan streamScan(TableParts parts, Query query) {
    Predicate filter = withoutUnsoundBounds(query.filter, parts.own.partitionKeys());
    return planner(parts, parts.table, query, filter, true).newStreamScan();
  }

  /**
   * Under data evolution the planner leaves out files that hold no column of the read type, yet the
   * filter needs its own.
   */
  private static ReadBuilder planner(
      TableParts parts, Table table, Query query, Predicate filter, boolean limited) {
    ReadBuilder builder = query.replay(table, filter, limited);
    if (query.filter == null || !parts.own.coreOptions().dataEvolutionEnabled()) {
      return builder;
    }
    Set<String> tested = new HashSet<>();
    addColumns(query.filter, tested);
    Map<Integer, DataField> fields = new LinkedHashMap<>();
    builder.readType().getFields().forEach(field -> fields.put(field.id(), field));
    for (DataField field : table.rowType().getFields()) {
      if (tested.contains(field.name())) {
        fields.put(field.id(), field);
      }
    }
    return builder.withReadType(new RowType(new ArrayList<>(fields.values())));
  }

  private static void addColumns(Predicate filter, Set<String> names) {
    if (filter instanceof CompoundPredicate) {
      ((CompoundPredicate) filter).children().forEach(child -> addColumns(child, names));
    } else if (filter instanceof LeafPredicate) {
      FieldRef field = FilterJson.plainColumn((LeafPredicate) filter);
      names.addAll(
          field != null
              ? Collections.singletonList(field.name())
              : ((LeafPredicate) filter).fieldNames());
    }
  }

  /** Whether Paimon may see the limit: some releases count rows that the filter has yet to test. */
  static boolean mayLimit(Query query, List<String> partitionKeys) {
    return query.filter == null || testsOnly(query.filter, partitionKeys);
  }

  /**
   * Paimon 2.1 wants the right to read the fallback branch just to list it, even if no row will
   * come from there.
   */
  private static boolean isRefusedNeedlessly(TableParts parts, Query query) {
    FileStoreTable fallback = parts.branches.get(1);
    if (!fallback.coreOptions().queryAuthEnabled()
        || PaimonRelease.hostIsBefore(PaimonRelease.V2_1)) {
      return false;
    }
    try {
      fallback.catalogEnvironment().tableQueryAuth(fallback.coreOptions()).auth(null);
      return false;
    } catch (RuntimeException denied) {
      Predicate filter = partitionTests(query.filter, parts.own.partitionKeys());
      Set<BinaryRow> served =
          new HashSet<>(partitions(parts.over(parts.branches.get(0)), query, filter));
      Map<String, String> options = new HashMap<>(fallback.options());
      options.remove(CoreOptions.QUERY_AUTH_ENABLED.key());
      // The listing is never shown: it only decides between a refusal and the first branch's rows.
      return served.containsAll(
          partitions(parts.over(fallback.copy(fallback.schema().copy(options))), query, filter));
    }
  }

  private static List<BinaryRow> partitions(Table table, Query query, Predicate filter) {
    return query.replay(table, filter, false).newScan().listPartitions();
  }

  /**
   * The manifest's bounds for an ORC file are padded for CHAR and spoilt by NaN, and no option
   * tells whether a table has such files. Those tests become IS NOT NULL, which they imply and
   * which keeps the column in the authorization request. The native reader prunes by the whole
   * filter again.
   */
  private static Predicate withoutUnsoundBounds(Predicate filter, List<String> partitionKeys) {
    if (filter instanceof CompoundPredicate) {
      CompoundPredicate compound = (CompoundPredicate) filter;
      List<Predicate> children = new ArrayList<>();
      compound
          .children()
          .forEach(child -> children.add(withoutUnsoundBounds(child, partitionKeys)));
      if (children.equals(compound.children())) {
        return filter;
      }
      return FilterJson.isAnd(compound)
          ? PredicateBuilder.and(children)
          : PredicateBuilder.or(children);
    }
    FieldRef field =
        filter instanceof LeafPredicate ? FilterJson.plainColumn((LeafPredicate) filter) : null;
    if (field == null
        || partitionKeys.contains(field.name())
        || !field.type().isAnyOf(DataTypeRoot.CHAR, DataTypeRoot.FLOAT, DataTypeRoot.DOUBLE)
        || FilterJson.paimonName(((LeafPredicate) filter).function())
            .matches("Is(Not)?Null|Always.*")) {
      return filter;
    }
    return new LeafPredicate(
        IsNotNull.INSTANCE, field.type(), field.index(), field.name(), Collections.emptyList());
  }

  private static Predicate partitionTests(Predicate filter, List<String> partitionKeys) {
    List<Predicate> tests = new ArrayList<>(PredicateBuilder.splitAnd(filter));
    tests.removeIf(test -> !testsOnly(test, partitionKeys));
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
