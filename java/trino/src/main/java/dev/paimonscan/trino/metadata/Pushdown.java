package dev.paimonscan.trino.metadata;

import dev.paimonscan.trino.catalog.SeenTable;
import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.handles.ScanHandle;
import dev.paimonscan.trino.types.Filters;
import io.trino.plugin.base.projection.ApplyProjectionUtil;
import io.trino.plugin.base.projection.ApplyProjectionUtil.ProjectedColumnRepresentation;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.paimon.types.RowType;

/**
 * Takes parts of a query into a scan. Each method returns empty if the scan would stay as it is.
 */
record Pushdown(SeenTable seen, ScanHandle scan) {
  private static final Column COUNT = new Column(List.of("count"), BigintType.BIGINT);

  Optional<ConstraintApplicationResult<ConnectorTableHandle>> filter(Constraint constraint) {
    if (!choosesRows()) {
      return Optional.empty();
    }
    RowType table = seen.table().rowType();
    TupleDomain<Column> asked = constraint.getSummary().transformKeys(Column.class::cast);
    TupleDomain<Column> filter =
        scan.filter()
            .intersect(asked.filter((column, domain) -> Filters.isExact(table, column, domain)));
    TupleDomain<Column> remaining =
        asked.filter((column, domain) -> !Filters.isExact(table, column, domain));
    TupleDomain<Column> hint =
        scan.hint()
            .intersect(remaining.filter((column, domain) -> Filters.isTestable(table, column)));
    // Two exact domains can meet in more ranges than an exact one may have.
    if (!filter.filter((column, domain) -> !Filters.isExact(table, column, domain)).isAll()
        && !filter.isNone()) {
      return Optional.empty();
    }
    ScanHandle narrower = scan.withFilters(filter, hint);
    return narrower.equals(scan) && remaining.equals(asked)
        ? Optional.empty()
        : Optional.of(
            new ConstraintApplicationResult<>(
                narrower,
                remaining.transformKeys(ColumnHandle.class::cast),
                constraint.getExpression(),
                false));
  }

  Optional<LimitApplicationResult<ConnectorTableHandle>> limit(long rows) {
    return takesLimit(rows)
        ? Optional.of(new LimitApplicationResult<>(scan.withLimit(rows, List.of()), false, false))
        : Optional.empty();
  }

  Optional<TopNApplicationResult<ConnectorTableHandle>> topN(
      long rows, List<SortItem> keys, Map<String, ColumnHandle> assignments) {
    List<ScanHandle.Order> order =
        keys.stream()
            .map(
                key ->
                    new ScanHandle.Order(
                        (Column) assignments.get(key.getName()), key.getSortOrder()))
            .toList();
    if (!takesLimit(rows) || !Filters.ranksAlike(seen.table().rowType(), order.subList(0, 1))) {
      return Optional.empty();
    }
    return Optional.of(new TopNApplicationResult<>(scan.withLimit(rows, order), false, false));
  }

  Optional<AggregationApplicationResult<ConnectorTableHandle>> count(
      List<AggregateFunction> aggregates, List<List<ColumnHandle>> groups) {
    boolean countsAll =
        groups.equals(List.of(List.of()))
            && !aggregates.isEmpty()
            && aggregates.stream()
                .allMatch(
                    call ->
                        call.getFunctionName().equals("count")
                            && call.getArguments().isEmpty()
                            && call.getFilter().isEmpty());
    OptionalLong rows =
        countsAll && choosesRows() ? RowCounts.exact(seen, scan) : OptionalLong.empty();
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new AggregationApplicationResult<>(
            scan.withCount(COUNT, rows.getAsLong()),
            Collections.nCopies(aggregates.size(), new Variable(COUNT.root(), COUNT.type())),
            List.of(new Assignment(COUNT.root(), COUNT, COUNT.type())),
            Map.of(),
            false));
  }

  Optional<ProjectionApplicationResult<ConnectorTableHandle>> project(
      List<ConnectorExpression> projections, Map<String, ColumnHandle> assignments) {
    Map<Column, Variable> variables = new LinkedHashMap<>();
    Map<ConnectorExpression, Variable> replacements = new HashMap<>();
    Set<String> names = new HashSet<>(assignments.keySet());
    for (ConnectorExpression projection : projections) {
      for (ConnectorExpression reference :
          ApplyProjectionUtil.extractSupportedProjectedColumns(projection)) {
        ProjectedColumnRepresentation parts =
            ApplyProjectionUtil.createProjectedColumnRepresentation(reference);
        Column column =
            field(
                (Column) assignments.get(parts.getVariable().getName()),
                parts.getDereferenceIndices());
        replacements.put(
            reference,
            variables.computeIfAbsent(
                column,
                key ->
                    parts.isVariable()
                        ? parts.getVariable()
                        : new Variable(unused(key.toString(), names), key.type())));
      }
    }
    boolean onlyVariables = replacements.keySet().stream().allMatch(Variable.class::isInstance);
    if (onlyVariables && variables.keySet().equals(Set.copyOf(scan.columns()))) {
      return Optional.empty();
    }
    List<Assignment> outputs = new ArrayList<>();
    variables.forEach(
        (column, variable) ->
            outputs.add(new Assignment(variable.getName(), column, column.type())));
    return Optional.of(
        new ProjectionApplicationResult<>(
            scan.withColumns(List.copyOf(variables.keySet())),
            projections.stream()
                .map(
                    projection ->
                        ApplyProjectionUtil.replaceWithNewVariables(projection, replacements))
                .toList(),
            outputs,
            false));
  }

  private static Column field(Column column, List<Integer> positions) {
    List<String> path = new ArrayList<>(column.path());
    Type type = column.type();
    for (int position : positions) {
      io.trino.spi.type.RowType.Field field =
          ((io.trino.spi.type.RowType) type).getFields().get(position);
      path.add(field.getName().orElseThrow());
      type = field.getType();
    }
    return new Column(path, type);
  }

  private static String unused(String name, Set<String> names) {
    return names.add(name) ? name : unused(name + "_", names);
  }

  /** Whether the scan's rows are still all that pass its filter. */
  private boolean choosesRows() {
    return seen.readsData() && scan.limit().isEmpty() && scan.count().isEmpty();
  }

  /** A row that only passes a hint must not count toward a limit. */
  private boolean takesLimit(long rows) {
    return choosesRows() && scan.hint().isAll() && rows > 0 && rows <= Integer.MAX_VALUE;
  }
}
