package dev.paimonscan.trino.reading;

import com.google.common.base.Suppliers;
import dev.paimonscan.Descriptor;
import dev.paimonscan.MemoryAccount;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.table.TableHost;
import dev.paimonscan.table.internal.engines.EngineFilters;
import dev.paimonscan.table.internal.engines.WorkerSettings;
import dev.paimonscan.trino.Failure;
import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.handles.PaimonsShare;
import dev.paimonscan.trino.handles.ScanHandle;
import dev.paimonscan.trino.handles.ScanSetup;
import dev.paimonscan.trino.handles.ScanSplit;
import dev.paimonscan.trino.types.Filters;
import dev.paimonscan.trino.types.TrinoTypes;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.JsonSerdeUtil;

/**
 * What the splits of one scan share in a task. Its native descriptor is freed after the task is
 * collected.
 */
final class TaskScan {
  private static final long LEAST_BUDGET = 64 << 20;
  private static final long MOST_BUDGET = 1 << 30;

  final ScanSetup setup;
  final RowType readType;

  /** Of the read type's columns. */
  final List<Type> columnTypes;

  private final ScanHandle handle;
  private final String queryId;
  private final RowType tableType;
  private final Supplier<Descriptor> descriptor;
  private final Supplier<PaimonsShare> paimonsShare;

  private TupleDomain<ColumnHandle> lastJoinKeys = TupleDomain.all();
  private Optional<String> lastHint = Optional.empty();

  TaskScan(
      ScanHandle handle, ScanSetup setup, String queryId, TrinoTypes types, Configuration hadoop) {
    this.handle = handle;
    this.setup = setup;
    this.queryId = queryId;
    tableType = (RowType) JsonSerdeUtil.fromJson(setup.tableType(), DataType.class);
    readType = (RowType) JsonSerdeUtil.fromJson(setup.readType(), DataType.class);
    columnTypes = readType.getFieldTypes().stream().map(types::of).toList();
    descriptor =
        Suppliers.memoize(() -> Descriptor.parse(setup.library().orElseThrow().descriptor()));
    paimonsShare =
        Suppliers.memoize(
            () ->
                Failure.PAIMON_READ_ERROR.guard(
                    "unpack " + setup.table(),
                    () -> PaimonsShare.unpack(setup.paimonsShare(), hadoop)));
  }

  Scan open(ScanSplit split, MemoryAccount memory) {
    ScanSetup.LibraryShare library = setup.library().orElseThrow();
    ScanOptions options =
        new WorkerSettings(setup.settings())
            .scanOptions(budget())
            .withQueryId(queryId)
            .withMemoryAccount(memory)
            .withHost(new WorkerHost(library, () -> TableHost.of(paimonsShare().table())));
    return descriptor.get().open(List.of(split.forLibrary()), library.storage(), options);
  }

  PaimonsShare paimonsShare() {
    return paimonsShare.get();
  }

  Optional<TopBar> newTopBar() {
    return TopBar.of(handle, tableType, readType);
  }

  /** A filter for a running scan; empty if every row passes. */
  Optional<String> hint(TupleDomain<Column> domains) {
    return Filters.of(tableType, domains).map(filter -> EngineFilters.hintJson(filter, tableType));
  }

  /** All splits ask for the same one, which may be long. */
  synchronized Optional<String> joinHint(TupleDomain<ColumnHandle> joinKeys) {
    if (!joinKeys.equals(lastJoinKeys)) {
      lastHint = hint(joinKeys.transformKeys(Column.class::cast));
      lastJoinKeys = joinKeys;
    }
    return lastHint;
  }

  /**
   * By default Trino gives a query 30% of a node's heap, and runs two splits for each core. Scans
   * take half of that, and a merge that needs more spills.
   */
  private static long budget() {
    Runtime node = Runtime.getRuntime();
    return Math.clamp(
        (long) (0.3 * node.maxMemory() / 2 / (2 * node.availableProcessors())),
        LEAST_BUDGET,
        MOST_BUDGET);
  }
}
