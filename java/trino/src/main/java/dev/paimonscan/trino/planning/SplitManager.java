package dev.paimonscan.trino.planning;

import dev.paimonscan.trino.SessionProperties;
import dev.paimonscan.trino.catalog.Tables;
import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.handles.ScanHandle;
import dev.paimonscan.trino.handles.ScanSplit;
import io.trino.spi.NodeManager;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Function;

/**
 * Plans each scan's splits on a thread of {@code planners}, once the joins above it have given
 * their keys.
 */
public record SplitManager(
    Function<ConnectorTransactionHandle, Tables> transactions, NodeManager nodes, Executor planners)
    implements ConnectorSplitManager {
  @Override
  public ConnectorSplitSource getSplits(
      ConnectorTransactionHandle transaction,
      ConnectorSession session,
      ConnectorTableHandle handle,
      Set<ColumnHandle> joinColumns,
      Constraint constraint) {
    ScanHandle scan = (ScanHandle) handle;
    if (scan.count().isPresent()) {
      return new FixedSplitSource(new ScanSplit(new byte[0], new byte[0], 0));
    }
    Planner planner = new Planner(transactions.apply(transaction).get(scan.table()), scan, session);
    // A worker is taken to have as many cores as the coordinator.
    int threads =
        Math.max(nodes.getWorkerNodes().size(), 1) * Runtime.getRuntime().availableProcessors();
    return new Source(
        keys -> CompletableFuture.supplyAsync(() -> plan(planner, keys, threads), planners),
        SessionProperties.filterWaitMillis(session));
  }

  private static FixedSplitSource plan(Planner planner, TupleDomain<Column> joinKeys, int threads) {
    try (ThreadContextClassLoader loader =
        new ThreadContextClassLoader(SplitManager.class.getClassLoader())) {
      return new FixedSplitSource(planner.splits(joinKeys, threads));
    }
  }

  private static final class Source implements ConnectorSplitSource {
    private final Function<TupleDomain<Column>, CompletableFuture<FixedSplitSource>> planning;
    private final long waitMillis;
    private CompletableFuture<FixedSplitSource> planned;

    Source(
        Function<TupleDomain<Column>, CompletableFuture<FixedSplitSource>> planning,
        long waitMillis) {
      this.planning = planning;
      this.waitMillis = waitMillis;
    }

    @Override
    public synchronized CompletableFuture<List<ConnectorSplit>> getNextBatch(
        int most, DynamicFilterSnapshot joins) {
      if (planned == null) {
        planned = planning.apply(joins.currentPredicate().transformKeys(Column.class::cast));
      }
      return planned.thenCompose(splits -> take(splits, most, joins));
    }

    private synchronized CompletableFuture<List<ConnectorSplit>> take(
        FixedSplitSource splits, int most, DynamicFilterSnapshot joins) {
      return splits.getNextBatch(most, joins);
    }

    @Override
    public synchronized boolean isFinished() {
      return planned != null
          && planned.state() == Future.State.SUCCESS
          && planned.resultNow().isFinished();
    }

    @Override
    public long getRequestedDynamicFilterWaitTimeoutMillis() {
      return waitMillis;
    }

    @Override
    public void close() {}
  }
}
