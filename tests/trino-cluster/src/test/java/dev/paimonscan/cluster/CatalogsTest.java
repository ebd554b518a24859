package dev.paimonscan.cluster;

import static dev.paimonscan.cluster.Cluster.NATIVE;
import static dev.paimonscan.cluster.Cluster.TRINO;
import static dev.paimonscan.cluster.Cluster.expect;
import static dev.paimonscan.cluster.Cluster.fails;
import static dev.paimonscan.cluster.Cluster.natively;
import static dev.paimonscan.cluster.Cluster.plan;
import static dev.paimonscan.cluster.Cluster.run;
import static dev.paimonscan.cluster.Writer.row;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import com.sun.net.httpserver.HttpServer;
import dev.paimonscan.cluster.Cluster.Result;
import dev.paimonscan.s3proxy.S3Proxy;
import dev.paimonscan.servers.HiveMetastore;
import dev.paimonscan.servers.RestServer;
import io.trino.testing.QueryFailedException;
import io.trino.testing.assertions.Assert;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.predicate.UpperTransform;
import org.apache.paimon.rest.RESTToken;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hive and REST catalogs, and a store that needs credentials. */
class CatalogsTest {
  private static final String BUCKET = "s3://" + S3Proxy.BUCKET;
  private static S3Proxy store;

  @BeforeAll
  static void startStore(@TempDir Path folder) throws Exception {
    store = new S3Proxy(folder);
    fill(new Writer(with(hadoopsOptions(), "warehouse", BUCKET + "/plain"), "db"));
  }

  @AfterAll
  static void stopStore() {
    store.close();
  }

  @Test
  void readsAHiveCatalog(@TempDir Path folder) throws Exception {
    try (HiveMetastore server = new HiveMetastore(folder)) {
      fill(new Writer(server.catalogOptions(), "db"));
      TRINO.createCatalog("hive", "paimon_scan", server.catalogOptions());
      assertEquals(List.of("t"), run(NATIVE, "SHOW TABLES FROM hive.db").rows());
      expectRows("hive");
    }
  }

  @Test
  void readsS3WithItsOwnClientOrPaimons() throws IOException {
    Map<String, String> options = with(store.options(), "warehouse", BUCKET + "/plain");
    TRINO.createCatalog("s3", "paimon_scan", options);
    expectRows("s3");
    expectOwnClientAndNoSecret("s3");
    TRINO.createCatalog("hosted", "paimon_scan", with(options, "paimon-scan.host-io", "true"));
    Result hosted = natively("SELECT v FROM hosted.db.t");
    assertEquals(List.of("new", "secret"), hosted.sorted());
    assertTrue(hosted.metric("hostRequests") > 0);
    TRINO.createCatalog("denied", "paimon_scan", with(options, "s3.secret-key", "a-wrong-secret"));
    assertFalse(
        Throwables.getStackTraceAsString(fails(NATIVE, "SELECT v FROM denied.db.t", "403"))
            .contains("a-wrong-secret"));
  }

  @Test
  void readsWithAVendedToken(@TempDir Path folder) throws Exception {
    try (RestServer server = new RestServer(folder)) {
      server.moveWarehouse(BUCKET + "/rest", hadoopsOptions());
      Map<String, String> writing = hadoopsOptions();
      writing.putAll(server.catalogOptions());
      Writer writer = new Writer(writing, "db");
      fill(writer);
      TRINO.createCatalog(
          "vended", "paimon_scan", with(server.catalogOptions(), "data-token.enabled", "true"));
      // A worker has to renew the second.
      for (long minutes : new long[] {600, 1}) {
        server
            .controls()
            .setDataToken(
                writer.name("t"),
                new RESTToken(
                    store.options(),
                    System.currentTimeMillis() + TimeUnit.MINUTES.toMillis(minutes)));
        expectRows("vended");
        expectOwnClientAndNoSecret("vended");
      }
    }
  }

  @Test
  void obeysRowFiltersMasksAndDenials(@TempDir Path folder) throws Exception {
    try (RestServer server = new RestServer(folder)) {
      Writer writer = new Writer(server.catalogOptions(), "db");
      writer.create("t", "k INT; v STRING", "query-auth.enabled=true");
      writer.commit("t", row(1, "a"), row(2, "hidden"), row(3, "c"));
      server
          .controls()
          .setRowFilterAuth(
              writer.name("t"),
              List.of(new PredicateBuilder(writer.table("t").rowType()).notEqual(0, 2)));
      server
          .controls()
          .setColumnMaskingAuth(
              writer.name("t"),
              Map.of("v", new UpperTransform(List.of(new FieldRef(1, "v", DataTypes.STRING())))));
      TRINO.createCatalog("ruled", "paimon_scan", server.catalogOptions());
      expect("ruled", "SELECT * FROM ruled.db.t", "1 A", "3 C");
      expect("ruled", "SELECT count(*) FROM ruled.db.t", "2");
      expect("ruled", "SELECT k FROM ruled.db.t WHERE v IN ('A', 'c', 'HIDDEN')", "1");
      expect("ruled", "SELECT v FROM ruled.db.t ORDER BY k DESC LIMIT 2", "A", "C");
      expect(
          "ruled",
          "SELECT a.k FROM ruled.db.t a JOIN ruled.db.t b ON a.v = b.v WHERE b.k = 3",
          "3");
      fails(NATIVE, "SELECT * FROM ruled.db.\"t$files\"", "query-auth");

      writer.create("guarded", "k INT; v STRING", "query-auth.enabled=true");
      writer.commit("guarded", row(1, "a"));
      server.controls().addTableColumnAuth(writer.name("guarded"), List.of("k"));
      expect("ruled", "SELECT k FROM ruled.db.guarded", "1");
      fails(NATIVE, "SELECT v FROM ruled.db.guarded", "permission");
      fails(NATIVE, "SELECT k FROM ruled.db.guarded WHERE v = 'a'", "permission");
    }
  }

  @Test
  void paimonReadsAFormatTable(@TempDir Path folder) throws Exception {
    try (RestServer server = new RestServer(folder)) {
      Path files = Files.createDirectory(folder.resolve("text"));
      Files.writeString(files.resolve("rows.csv"), "1,a\n2,b\n");
      new Writer(server.catalogOptions(), "db")
          .create(
              "text",
              "k INT; v STRING",
              "type=format-table",
              "file.format=csv",
              "path=" + files.toUri());
      TRINO.createCatalog("formats", "paimon_scan", server.catalogOptions());
      Result result = run(NATIVE, "SELECT v FROM formats.db.text WHERE k = 2");
      assertEquals(List.of("b"), result.rows());
      assertEquals(Map.of("fallbackSplits", 1L), result.metrics());
    }
  }

  /**
   * No server stands in for these stores. A request shows that a client has its classes, and has
   * taken the options.
   */
  @Test
  void theClientsOfOtherStoresStart() throws Exception {
    AtomicInteger requests = new AtomicInteger();
    HttpServer refusing = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    refusing.createContext(
        "/",
        exchange -> {
          requests.incrementAndGet();
          exchange.sendResponseHeaders(403, -1);
          exchange.close();
        });
    refusing.start();
    String address = "127.0.0.1:" + refusing.getAddress().getPort();
    Map<String, Map<String, String>> stores =
        Map.of(
            "oss",
                Map.of(
                    "warehouse",
                    "oss://bucket/w",
                    "fs.oss.endpoint",
                    "http://" + address,
                    "fs.oss.accessKeyId",
                    "id",
                    "fs.oss.accessKeySecret",
                    "key"),
            "azure",
                Map.of(
                    "warehouse",
                    "abfs://box@account.localhost/w",
                    "azure.abfs.endpoint",
                    address,
                    "azure.always.use.https",
                    "false",
                    "azure.account.key",
                    "a2V5"),
            "gcs",
                Map.of(
                    "warehouse",
                    "gs://bucket/w",
                    "hadoop.fs.gs.storage.root.url",
                    "http://" + address + "/",
                    "hadoop.fs.gs.auth.type",
                    "UNAUTHENTICATED"));
    try {
      stores.forEach(
          (name, options) -> {
            requests.set(0);
            TRINO.createCatalog(name, "paimon_scan", options);
            QueryFailedException failure =
                fails(NATIVE, "SHOW SCHEMAS FROM " + name, "Cannot list the databases");
            assertTrue(requests.get() > 0, name + ": " + failure.getMessage());
          });
    } finally {
      refusing.stop(0);
    }
  }

  /**
   * The library's client is sent to a server that never answers, and would wait for it for minutes.
   */
  @Test
  void aKilledQueryStopsItsScan() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"))) {
      Map<String, String> options = with(store.options(), "warehouse", BUCKET + "/plain");
      options.put(
          "paimon-scan.storage.fs.s3a.endpoint", "http://127.0.0.1:" + silent.getLocalPort());
      options.put("paimon-scan.storage.io.stall-timeout-ms", "600000");
      TRINO.createCatalog("stalled", "paimon_scan", options);
      String sql = "SELECT v FROM stalled.db.t";
      CompletableFuture<?> query = CompletableFuture.runAsync(() -> fails(NATIVE, sql, "canceled"));
      silent.setSoTimeout(30_000);
      try (Socket waiting = silent.accept()) {
        assertTrue(someThreadScans());
        TRINO.getCoordinator().getQueryManager().getQueries().stream()
            .filter(info -> info.getQuery().equals(sql))
            .forEach(
                info -> TRINO.getCoordinator().getQueryManager().cancelQuery(info.getQueryId()));
        query.get();
        Assert.assertEventually(() -> assertFalse(someThreadScans()));
      }
    }
  }

  private static boolean someThreadScans() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Stream::of)
        .anyMatch(frame -> frame.getClassName().equals("dev.paimonscan.Scan"));
  }

  private static void fill(Writer writer) throws Exception {
    writer.create("t", "k INT; v STRING", "primary-key=k", "bucket=1");
    writer.commit("t", row(1, "old"), row(2, "secret"));
    writer.commit("t", row(1, "new"));
  }

  private static void expectRows(String catalog) {
    expect(catalog, "SELECT * FROM " + catalog + ".db.t", "1 new", "2 secret");
    expect(catalog, "SELECT v FROM " + catalog + ".db.t FOR VERSION AS OF 1 WHERE k = 1", "old");
    expect(catalog, "SELECT snapshot_id FROM " + catalog + ".db.\"t$snapshots\"", "1", "2");
  }

  private static void expectOwnClientAndNoSecret(String catalog) throws IOException {
    String sql = "SELECT k FROM " + catalog + ".db.t";
    Result result = natively(sql);
    assertEquals(0, result.metric("hostRequests"));
    URLConnection page =
        TRINO
            .getCoordinator()
            .resolve("/v1/query/" + result.info().getQueryId())
            .toURL()
            .openConnection();
    page.setRequestProperty("X-Trino-User", "user");
    JsonNode json;
    try (InputStream body = page.getInputStream()) {
      json = new ObjectMapper().readTree(body);
    }
    // The testing server's catalogs are dynamic, and Trino lists the properties of those itself.
    json.findParents("activeCatalogs")
        .forEach(plan -> ((ObjectNode) plan).remove("activeCatalogs"));
    assertTrue(json.toString().contains("ScanHandle"));
    String shown = json.toString() + run(NATIVE, "EXPLAIN ANALYZE VERBOSE " + sql).rows();
    for (String secret :
        List.of(S3Proxy.ACCESS_KEY, S3Proxy.SECRET_KEY, RestServer.TOKEN, "paimonsShare")) {
      assertFalse(shown.contains(secret), secret);
    }
  }

  /** For the tests' own writes. */
  private static Map<String, String> hadoopsOptions() {
    Map<String, String> options =
        new HashMap<>(Map.of("hadoop.fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem"));
    store
        .options()
        .forEach(
            (key, value) ->
                options.put(key.replace("s3.", "hadoop.fs.s3a.").replace('-', '.'), value));
    return options;
  }

  private static Map<String, String> with(Map<String, String> options, String key, String value) {
    Map<String, String> more = new HashMap<>(options);
    more.put(key, value);
    return more;
  }
}
