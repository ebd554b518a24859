package dev.paimonscan.catalogs;

import static dev.paimonscan.catalogs.BranchAuthorization.GUARDED;
import static dev.paimonscan.catalogs.Warehouse.KEYED;
import static dev.paimonscan.catalogs.Warehouse.id;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.apache.paimon.data.BinaryString.fromString;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.s3proxy.S3Proxy;
import dev.paimonscan.servers.RestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.paimon.predicate.ConcatTransform;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.predicate.UpperTransform;
import org.apache.paimon.rest.RESTToken;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command line, which plans with no JVM, as a client of Paimon's REST server. */
class CommandLineTest {
  private static final String COMMAND =
      System.getProperty("paimonscan.command", "../../dist/bin/paimon-scan");

  @TempDir Path folder;
  private RestServer server;
  private Warehouse warehouse;
  private String token = RestServer.TOKEN;

  @BeforeEach
  void start() throws Exception {
    server = new RestServer(folder);
  }

  @AfterEach
  void stop() throws Exception {
    server.close();
  }

  @Test
  void readsOnlyWhatTheCatalogHasPublished() throws Exception {
    warehouse = new Warehouse(server);
    warehouse.createWithFallback("t", KEYED);
    assertRows("", "db.t");
    warehouse.commit("t$branch_old", "a 1 hidden", "b 2 old");
    warehouse.commit("t", "a 1 x", "a 3 x");
    warehouse.commit("t", "a 1 y", "-a 3 x");
    FileStoreTable ahead = warehouse.onStorage("t");
    Warehouse.commit(ahead, "a 1 ahead", "b 2 ahead");
    ahead.createTag("ahead", 3);
    Warehouse.commit(warehouse.onStorage("t$branch_old"), "c 4 ahead");

    assertAsPaimon("a 1 y;b 2 old", "t");
    assertAsPaimon("a 1 hidden;b 2 old", "t$branch_old");
    assertRows("a 1 hidden;b 2 old", "db.t", "--branch", "old");
    assertRows("a 1 y;b 2 old", "db.t", "--time", "2999-01-01T00:00:00Z");
    assertRows("1;2", "db.t$snapshots", "--columns", "snapshot_id");
    assertRows("", "db.t$tags");
    assertFails("there is no snapshot 3", "db.t", "--snapshot", "3");
    assertFails("has not published snapshot 3", "db.t", "--tag", "ahead");

    warehouse.create("a b+c", KEYED);
    warehouse.commit("a b+c", "a 1 x");
    warehouse.commit("a b+c", "-a 1 x", "a 2 y");
    warehouse.alter("a b+c", SchemaChange.renameColumn("v", "w"));
    assertRows("y", "db.a b+c", "--columns", "w");
    assertRows("x", "db.a b+c", "--columns", "v", "--snapshot", "1");
    assertRows("+I a 2 y;-D a 1 x", "db.a b+c", "--option", "incremental-between=1,2");
  }

  @Test
  void namesWhatTheCatalogRefuses() throws Exception {
    warehouse = new Warehouse(server);
    warehouse.create("orders");
    assertFails("no table db.order; did you mean \"orders\"?", "db.order");
    assertFails("no table db.orders$branch_b", "db.orders$branch_b");
    server.controls().addNoPermissionTable(id("orders"));
    assertFails("access was denied", "db.orders");
    token = "another-bearer";
    assertFails("needs a valid token", "db.orders");
  }

  @Test
  void refusesATableThatIsCreatedAgainWhileItIsPlanned() throws Exception {
    warehouse = new Warehouse(server);
    warehouse.create("t");
    AtomicInteger requests = new AtomicInteger();
    server.beforeEachRequest(
        () -> {
          // After those for the configuration and the table.
          if (requests.incrementAndGet() == 3) {
            try {
              warehouse.catalog.dropTable(id("t"), false);
              warehouse.create("t");
            } catch (Exception e) {
              throw new IllegalStateException(e);
            }
          }
        });
    assertFails("dropped and created again", "db.t");
  }

  @Test
  void appliesRowFiltersToMergedRows() throws Exception {
    warehouse = new Warehouse(server);
    warehouse.create("t", KEYED, GUARDED);
    warehouse.commit("t", "a 1 open", "a 2 secret", "a 3 secret", "b 4 open");
    warehouse.commit("t", "a 1 secret", "a 3 open");
    filter("t", 2, fromString("open"));
    assertAsPaimon("a 3 open;b 4 open", "t");
    assertRows("3;4", "db.t", "--columns", "k");
    assertRows("", "db.t", "--where", "v = 'secret'");
    assertRows("3", "db.t", "--columns", "k", "--order-by", "k", "--limit", "1");
    assertRows("+I a 3 open;+I b 4 open", "db.t$audit_log");
    assertFails("not read under query-auth.enabled", "db.t$files");
    assertFails("cannot be set for a read", "db.t", "--option", "query-auth.enabled=false");

    String plan = folder.resolve("plan").toString();
    assertEquals(0, run(inCatalog("plan", "db.t", "--output", plan)));
    assertEquals(0, run(Arrays.asList("count", plan)));
    assertEquals(singletonList("2"), Files.readAllLines(folder.resolve("out")));

    server.answerAuthorization("t", "{\"filter\": [\"{\\\"kind\\\": \\\"SCRAMBLE\\\"}\"]}");
    assertFails("row filter", "db.t");
  }

  @Test
  void plansNothingByWhatARuleHides() throws Exception {
    warehouse = new Warehouse(server);
    warehouse.create("t", GUARDED);
    warehouse.commit("t", "a 1 secret", "b 2 other", "c 3 third");
    FieldRef p = new FieldRef(0, "p", DataTypes.STRING());
    server
        .controls()
        .setColumnMaskingAuth(
            id("t"), singletonMap("v", new ConcatTransform(Arrays.asList(fromString("z-"), p))));
    assertAsPaimon("a 1 z-a;b 2 z-b;c 3 z-c", "t");
    assertRows("b 2 z-b", "db.t", "--where", "v = 'z-b'");
    assertRows("", "db.t", "--where", "v = 'secret'");
    assertRows("1", "db.t", "--columns", "k", "--order-by", "v", "--limit", "1");
    for (int k = 1; k <= 3; k++) {
      filter("t", 1, k);
      assertRows("" + k, "db.t", "--columns", "k", "--limit", "1");
    }

    server.controls().addTableColumnAuth(id("t"), Arrays.asList("p", "k"));
    assertRows("3", "db.t", "--columns", "k");
    assertFails("access was denied", "db.t");
    assertFails("access was denied", "db.t", "--columns", "k", "--where", "V = 'z-c'");
    assertFails("access was denied", "db.t", "--columns", "k", "--order-by", "v", "--limit", "1");
  }

  @Test
  void givesEachBranchItsOwnRules() throws Exception {
    warehouse = new Warehouse(server);
    warehouse.createWithFallback("t", GUARDED);
    warehouse.commit("t", "a 1 main", "a 2 main");
    warehouse.commit("t$branch_old", "a 1 hidden", "b 1 old", "b 2 old");
    filter("t", 1, 1);
    FieldRef v = new FieldRef(2, "v", DataTypes.STRING());
    server
        .controls()
        .setColumnMaskingAuth(
            id("t$branch_old"), singletonMap("v", new UpperTransform(singletonList(v))));
    assertAsPaimon("a 1 main;b 1 OLD;b 2 OLD", "t");
    assertRows("b 1 OLD;b 2 OLD", "db.t", "--where", "v = 'OLD'");

    server.controls().addTableColumnAuth(id("t$branch_old"), emptyList());
    assertRows("a 1 main", "db.t", "--where", "p = 'a'");
    assertFails("access was denied", "db.t");
    assertFails("access was denied", "db.t", "--where", "v = 'main'");
    filter("t", 0, fromString("a"));
    assertFails("row filter on partitions", "db.t");
  }

  @Test
  void readsWithTheVendedTokenAndRenewsIt() throws Exception {
    try (S3Proxy store = new S3Proxy(folder)) {
      server.moveWarehouse("s3://" + S3Proxy.BUCKET + "/rest", store.options());
      warehouse =
          new Warehouse(server, "data-token.enabled=true", "s3.endpoint=" + store.endpoint());
      vend(store.options());
      warehouse.create("t", KEYED);
      warehouse.commit("t", "a 1 x", "b 2 x");
      warehouse.commit("t", "a 1 y");
      String[] read = {
        "db.t",
        "--catalog=data-token.enabled=true",
        "--storage=s3.endpoint=" + store.endpoint(),
        "--storage=s3.access-key=" + S3Proxy.ACCESS_KEY,
        "--storage=s3.secret-key=secret-of-the-client"
      };
      assertRows("a 1 y;b 2 x", read);

      Map<String, String> revoked = store.options();
      revoked.put("s3.secret-key", "revoked");
      vend(revoked);
      assertFails("access was denied", read);
      AtomicInteger requests = new AtomicInteger();
      server.beforeEachRequest(
          () -> {
            // After those for the configuration, the table, the first token and the snapshot.
            if (requests.incrementAndGet() == 5) {
              vend(store.options());
            }
          });
      assertRows("a 1 y;b 2 x", read);
    }
  }

  private void vend(Map<String, String> options) {
    long end = System.currentTimeMillis() + TimeUnit.DAYS.toMillis(1);
    server.controls().setDataToken(id("t"), new RESTToken(options, end));
  }

  private void filter(String table, int column, Object value) throws Exception {
    PredicateBuilder builder = new PredicateBuilder(warehouse.table(table).rowType());
    server.controls().setRowFilterAuth(id(table), singletonList(builder.equal(column, value)));
  }

  private void assertAsPaimon(String rows, String table) throws Exception {
    List<String> ofPaimon = warehouse.read(table).paimonRows();
    assertEquals(rows, String.join(";", ofPaimon.subList(1, ofPaimon.size())));
    assertRows(rows, "db." + table);
  }

  /** The rows are sorted, with spaces between values and semicolons between rows. */
  private void assertRows(String rows, String... arguments) throws Exception {
    int status = read(arguments);
    assertEquals(0, status, errors());
    List<String> lines = Files.readAllLines(folder.resolve("out"));
    lines.remove(0);
    Collections.sort(lines);
    assertEquals(rows, String.join(";", lines).replace(',', ' '), Arrays.toString(arguments));
  }

  private void assertFails(String words, String... arguments) throws Exception {
    int status = read(arguments);
    String message = errors();
    assertTrue(status != 0 && message.contains(words), Arrays.toString(arguments) + message);
    assertFalse(message.contains(token) || message.contains(S3Proxy.SECRET_KEY), message);
    assertEquals(0, Files.size(folder.resolve("out")));
  }

  private int read(String... arguments) throws Exception {
    List<String> line = inCatalog("read", arguments);
    line.add("--format=csv");
    return run(line);
  }

  private List<String> inCatalog(String command, String... arguments) {
    Map<String, String> options = server.catalogOptions();
    List<String> line = new ArrayList<>(singletonList(command));
    line.addAll(Arrays.asList(arguments));
    line.add("--catalog=uri=" + options.get("uri"));
    line.add("--warehouse=" + options.get("warehouse"));
    return line;
  }

  private int run(List<String> arguments) throws Exception {
    ProcessBuilder process = new ProcessBuilder(COMMAND);
    process.command().addAll(arguments);
    process.environment().clear();
    process.environment().put("PAIMON_SCAN_CATALOG_TOKEN", token);
    process.redirectOutput(folder.resolve("out").toFile());
    return process.redirectError(folder.resolve("errors").toFile()).start().waitFor();
  }

  private String errors() throws Exception {
    return new String(Files.readAllBytes(folder.resolve("errors")), UTF_8);
  }
}
