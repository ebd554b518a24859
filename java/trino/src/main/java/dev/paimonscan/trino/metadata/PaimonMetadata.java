package dev.paimonscan.trino.metadata;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.paimonscan.trino.catalog.SeenTable;
import dev.paimonscan.trino.catalog.Tables;
import dev.paimonscan.trino.catalog.Warehouse;
import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.handles.ScanHandle;
import dev.paimonscan.trino.handles.TableVersion;
import dev.paimonscan.trino.planning.Planner;
import dev.paimonscan.trino.types.TrinoTypes;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableProperties;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RelationCommentMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.TableStatistics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.paimon.types.RowType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers for one transaction. Trino's defaults refuse every write. */
public final class PaimonMetadata implements ConnectorMetadata {
  private static final Logger LOG = LoggerFactory.getLogger(PaimonMetadata.class);

  private final Warehouse warehouse;
  private final Tables tables;
  private final TrinoTypes types;

  public PaimonMetadata(Warehouse warehouse, Tables tables, TrinoTypes types) {
    this.warehouse = warehouse;
    this.tables = tables;
    this.types = types;
  }

  @Override
  public List<String> listSchemaNames(ConnectorSession session) {
    return warehouse.databases();
  }

  @Override
  public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema) {
    return schema.map(List::of).orElseGet(warehouse::databases).stream()
        .flatMap(
            database ->
                warehouse.tables(database).stream()
                    .map(table -> new SchemaTableName(database, table)))
        .distinct()
        .toList();
  }

  @Override
  public Iterator<RelationColumnsMetadata> streamRelationColumns(
      ConnectorSession session,
      Optional<String> schema,
      UnaryOperator<Set<SchemaTableName>> visible) {
    return definitions(session, schema, visible).stream()
        .map(table -> RelationColumnsMetadata.forTable(table.getTable(), table.getColumns()))
        .iterator();
  }

  @Override
  public Iterator<RelationCommentMetadata> streamRelationComments(
      ConnectorSession session,
      Optional<String> schema,
      UnaryOperator<Set<SchemaTableName>> visible) {
    return definitions(session, schema, visible).stream()
        .map(table -> RelationCommentMetadata.forRelation(table.getTable(), table.getComment()))
        .iterator();
  }

  /** One table that does not load must not hide the others. */
  private List<ConnectorTableMetadata> definitions(
      ConnectorSession session,
      Optional<String> schema,
      UnaryOperator<Set<SchemaTableName>> visible) {
    List<ConnectorTableMetadata> definitions = new ArrayList<>();
    for (SchemaTableName name : visible.apply(Set.copyOf(listTables(session, schema)))) {
      try {
        tables
            .find(name)
            .ifPresent(table -> definitions.add(Definitions.of(name, tables.under(table), types)));
      } catch (TrinoException failure) {
        LOG.warn("The listing leaves out {}", name, failure);
      }
    }
    return definitions;
  }

  @Override
  public ConnectorTableHandle getTableHandle(
      ConnectorSession session,
      SchemaTableName name,
      Optional<ConnectorTableVersion> start,
      Optional<ConnectorTableVersion> end) {
    if (start.isPresent()) {
      throw new TrinoException(NOT_SUPPORTED, "This connector does not read ranges of versions");
    }
    return tables
        .find(name)
        .map(
            today ->
                end.map(
                        pointer ->
                            TimeTravel.to(
                                pointer, today, tables, session.getTimeZoneKey().getZoneId()))
                    .orElse(today))
        .map(
            version ->
                ScanHandle.of(
                    version,
                    List.copyOf(Definitions.columns(tables.get(version).table(), types).values())))
        .orElse(null);
  }

  @Override
  public SchemaTableName getTableName(ConnectorSession session, ConnectorTableHandle handle) {
    TableVersion table = ((ScanHandle) handle).table();
    return new SchemaTableName(table.database(), table.name());
  }

  @Override
  public ConnectorTableMetadata getTableMetadata(
      ConnectorSession session, ConnectorTableHandle handle) {
    return Definitions.of(getTableName(session, handle), seen(handle).table(), types);
  }

  @Override
  public Map<String, ColumnHandle> getColumnHandles(
      ConnectorSession session, ConnectorTableHandle handle) {
    return Collections.unmodifiableMap(Definitions.columns(seen(handle).table(), types));
  }

  @Override
  public ColumnMetadata getColumnMetadata(
      ConnectorSession session, ConnectorTableHandle handle, ColumnHandle columnHandle) {
    Column column = (Column) columnHandle;
    RowType table = seen(handle).table().rowType();
    return column.nested() || ((ScanHandle) handle).count().isPresent()
        ? new ColumnMetadata(column.toString(), column.type())
        : Definitions.of(table, table.getField(column.root()), types);
  }

  @Override
  public ConnectorTableProperties getTableProperties(
      ConnectorSession session, ConnectorTableHandle handle) {
    ScanHandle scan = (ScanHandle) handle;
    TupleDomain<Column> known = scan.count().isPresent() ? TupleDomain.all() : scan.filter();
    return new ConnectorTableProperties(
        known.transformKeys(ColumnHandle.class::cast),
        Optional.empty(),
        Optional.empty(),
        List.of());
  }

  @Override
  public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle handle) {
    return RowCounts.estimate(seen(handle), (ScanHandle) handle);
  }

  @Override
  public Optional<ConnectorTableCredentials> getTableCredentials(
      ConnectorSession session, ConnectorTableHandle handle) {
    ScanHandle scan = (ScanHandle) handle;
    return scan.count().isPresent()
        ? Optional.empty()
        : Optional.of(new Planner(seen(scan), scan, session).setup());
  }

  @Override
  public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
      ConnectorSession session, ConnectorTableHandle handle, Constraint constraint) {
    return into(handle).filter(constraint);
  }

  @Override
  public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
      ConnectorSession session,
      ConnectorTableHandle handle,
      List<ConnectorExpression> projections,
      Map<String, ColumnHandle> assignments) {
    return into(handle).project(projections, assignments);
  }

  @Override
  public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
      ConnectorSession session, ConnectorTableHandle handle, long rows) {
    return into(handle).limit(rows);
  }

  @Override
  public Optional<TopNApplicationResult<ConnectorTableHandle>> applyTopN(
      ConnectorSession session,
      ConnectorTableHandle handle,
      long rows,
      List<SortItem> keys,
      Map<String, ColumnHandle> assignments) {
    return into(handle).topN(rows, keys, assignments);
  }

  @Override
  public Optional<AggregationApplicationResult<ConnectorTableHandle>> applyAggregation(
      ConnectorSession session,
      ConnectorTableHandle handle,
      List<AggregateFunction> aggregates,
      Map<String, ColumnHandle> assignments,
      List<List<ColumnHandle>> groups) {
    return into(handle).count(aggregates, groups);
  }

  private Pushdown into(ConnectorTableHandle handle) {
    return new Pushdown(seen(handle), (ScanHandle) handle);
  }

  private SeenTable seen(ConnectorTableHandle handle) {
    return tables.get(((ScanHandle) handle).table());
  }
}
