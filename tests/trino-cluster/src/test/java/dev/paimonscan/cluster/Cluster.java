package dev.paimonscan.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.inject.Key;
import io.airlift.log.Level;
import io.airlift.log.Logging;
import io.trino.Session;
import io.trino.execution.QueryInfo;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.server.PluginInstaller;
import io.trino.server.testing.TestingTrinoServer;
import io.trino.spi.metrics.Count;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryFailedException;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingSession;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.utils.FileIOUtils;

/** The one cluster of this JVM. Its catalog {@code paimon} is a warehouse in {@link #FOLDER}. */
final class Cluster {
  static final Path FOLDER;
  static final DistributedQueryRunner TRINO;
  static final Session NATIVE =
      TestingSession.testSessionBuilder().setCatalog("paimon").setSchema("db").build();
  static final Session NATIVE_OFF = withNativeOff(NATIVE, "paimon");

  /** Trino itself filters, limits and counts. */
  static final Session NO_PUSHDOWN =
      Session.builder(NATIVE)
          .setSystemProperty("allow_pushdown_into_connectors", "false")
          .setSystemProperty("enable_dynamic_filtering", "false")
          .build();

  static {
    try {
      FOLDER = Files.createTempDirectory("paimon-scan-trino");
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileIOUtils.deleteDirectoryQuietly(FOLDER.toFile())));
      TRINO = start();
    } catch (Exception failure) {
      throw new ExceptionInInitializerError(failure);
    }
  }

  /** A query's rows, and the sums of the connector's counters. */
  record Result(MaterializedResult result, QueryInfo info, Map<String, Long> metrics) {
    long metric(String name) {
      return metrics.getOrDefault(name, 0L);
    }

    /** Each row as text, in the order of the result. */
    List<String> rows() {
      return result.getMaterializedRows().stream()
          .map(row -> row.getFields().stream().map(Cluster::text).collect(Collectors.joining(" ")))
          .toList();
    }

    List<String> sorted() {
      return rows().stream().sorted().toList();
    }
  }

  private Cluster() {}

  private static DistributedQueryRunner start() throws Exception {
    Logging logging = Logging.initialize();
    logging.setRootLevel(Level.WARN);
    DistributedQueryRunner trino =
        DistributedQueryRunner.builder(NATIVE)
            .setWorkerCount(2)
            .addCoordinatorProperty("node-scheduler.include-coordinator", "false")
            .addCoordinatorProperty("join-distribution-type", "AUTOMATIC")
            // A testing server takes this folder for its plugin.dir.
            .setBaseDataDir(Optional.of(Path.of(System.getProperty("trino.plugins"))))
            .build();
    for (TestingTrinoServer server : trino.getServers()) {
      server.getInstance(Key.get(PluginInstaller.class)).loadPlugins();
    }
    trino.installPlugin(new TpchPlugin());
    trino.createCatalog(
        "paimon", "paimon_scan", Map.of("warehouse", FOLDER.resolve("warehouse").toString()));
    return trino;
  }

  static Session withNativeOff(Session session, String catalog) {
    return Session.builder(session)
        .setCatalogSessionProperty(catalog, "native_enabled", "false")
        .build();
  }

  static Result run(Session session, String sql) {
    QueryRunner.MaterializedResultWithPlan done = TRINO.executeWithPlan(session, sql);
    QueryInfo info = TRINO.getCoordinator().getQueryManager().getFullQueryInfo(done.queryId());
    Map<String, Long> metrics = new TreeMap<>();
    info.getQueryStats()
        .getOperatorSummaries()
        .forEach(
            operator ->
                operator
                    .getConnectorMetrics()
                    .getMetrics()
                    .forEach(
                        (name, metric) -> {
                          if (metric instanceof Count<?> count) {
                            metrics.merge(name, count.getTotal(), Long::sum);
                          }
                        }));
    return new Result(done.result(), info, metrics);
  }

  /** Runs a query of which the library must read some splits, and Paimon's reader none. */
  static Result natively(String sql) {
    Result result = run(NATIVE, sql);
    assertEquals(0, result.metric("fallbackSplits"), sql);
    assertTrue(result.metric("nativeSplits") > 0, sql);
    return result;
  }

  /** Checks the rows of both readers, in any order. */
  static void expect(String catalog, String sql, String... rows) {
    List<String> expected = Stream.of(rows).sorted().toList();
    assertEquals(expected, natively(sql).sorted(), sql);
    Result paimons = run(withNativeOff(NATIVE, catalog), sql);
    assertEquals(expected, paimons.sorted(), sql);
    assertEquals(0, paimons.metric("nativeSplits"), sql);
  }

  static String plan(String sql) {
    return run(NATIVE, "EXPLAIN " + sql).rows().getFirst();
  }

  static QueryFailedException fails(Session session, String sql, String reason) {
    QueryFailedException failure =
        assertThrows(QueryFailedException.class, () -> TRINO.execute(session, sql), sql);
    assertTrue(failure.getMessage().contains(reason), failure.getMessage());
    return failure;
  }

  private static String text(Object value) {
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }
}
