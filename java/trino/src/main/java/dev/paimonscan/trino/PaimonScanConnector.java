package dev.paimonscan.trino;

import dev.paimonscan.trino.catalog.Tables;
import dev.paimonscan.trino.catalog.Warehouse;
import dev.paimonscan.trino.handles.Transaction;
import dev.paimonscan.trino.metadata.Definitions;
import dev.paimonscan.trino.metadata.PaimonMetadata;
import dev.paimonscan.trino.planning.SplitManager;
import dev.paimonscan.trino.reading.KillWatch;
import dev.paimonscan.trino.reading.PageSources;
import dev.paimonscan.trino.types.TrinoTypes;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSourceProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorSplitManager;
import io.trino.spi.NodeManager;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorPageSourceProviderFactory;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.transaction.IsolationLevel;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * One catalog on one node. Hadoop and Paimon find classes by the thread's classloader, so each
 * service sets that.
 */
final class PaimonScanConnector implements Connector {
  private final ClassLoader loader = getClass().getClassLoader();
  private final Map<ConnectorTransactionHandle, Tables> transactions = new ConcurrentHashMap<>();
  private final ExecutorService planners =
      Executors.newCachedThreadPool(
          Thread.ofPlatform().daemon().name("paimon-scan-planner-", 1).factory());
  private final KillWatch killWatch = new KillWatch();
  private final Warehouse warehouse;
  private final TrinoTypes types;
  private final NodeManager nodes;

  PaimonScanConnector(Warehouse warehouse, ConnectorContext context) {
    this.warehouse = warehouse;
    types = new TrinoTypes(context.getTypeManager().getTypeOperators());
    nodes = context.getNodeManager();
  }

  @Override
  public ConnectorTransactionHandle beginTransaction(
      IsolationLevel level, boolean readOnly, boolean autoCommit) {
    IsolationLevel.checkConnectorSupports(IsolationLevel.REPEATABLE_READ, level);
    Transaction transaction = new Transaction(UUID.randomUUID());
    transactions.put(transaction, new Tables(warehouse));
    return transaction;
  }

  @Override
  public void commit(ConnectorTransactionHandle transaction) {
    transactions.remove(transaction);
  }

  @Override
  public void rollback(ConnectorTransactionHandle transaction) {
    transactions.remove(transaction);
  }

  @Override
  public ConnectorMetadata getMetadata(
      ConnectorSession session, ConnectorTransactionHandle transaction) {
    return new ClassLoaderSafeConnectorMetadata(
        new PaimonMetadata(warehouse, transactions.get(transaction), types), loader);
  }

  @Override
  public ConnectorSplitManager getSplitManager() {
    return new ClassLoaderSafeConnectorSplitManager(
        new SplitManager(transactions::get, nodes, planners), loader);
  }

  @Override
  public ConnectorPageSourceProviderFactory getPageSourceProviderFactory() {
    return () ->
        new ClassLoaderSafeConnectorPageSourceProvider(
            new PageSources(types, warehouse.hadoopConfiguration(), killWatch), loader);
  }

  @Override
  public List<PropertyMetadata<?>> getSessionProperties() {
    return SessionProperties.ALL;
  }

  @Override
  public List<PropertyMetadata<?>> getTableProperties() {
    return Definitions.PROPERTIES;
  }

  @Override
  public void shutdown() {
    planners.shutdownNow();
    killWatch.close();
    warehouse.close();
  }
}
