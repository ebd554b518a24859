package dev.paimonscan.catalogs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.paimonscan.s3proxy.S3Proxy;
import dev.paimonscan.servers.RestServer;
import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.ScanPlan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.paimon.rest.RESTToken;
import org.apache.paimon.rest.RESTTokenFileIO;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.Split;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** A REST table on S3, where only the token that the catalog vends opens the store. */
class VendedTokenTest {
  private static final String OWN_SECRET = "secret-of-the-client";

  @TestFactory
  List<DynamicTest> theWorkerReadsWithTheVendedToken(@TempDir Path folder) throws Exception {
    try (S3Proxy store = new S3Proxy(folder);
        RestServer server = new RestServer(folder)) {
      server.moveWarehouse("s3://" + S3Proxy.BUCKET + "/rest", store.options());
      Reads reads = new Reads(server);
      reads.scenario("a vended token", () -> plan(store, server, reads));
      return reads.stopCatalogAndRead(folder);
    }
  }

  private static void plan(S3Proxy store, RestServer server, Reads reads) throws Exception {
    Warehouse warehouse =
        new Warehouse(
            server,
            "data-token.enabled=true",
            "s3.endpoint=" + store.endpoint(),
            "s3.access-key=" + S3Proxy.ACCESS_KEY,
            "s3.secret-key=" + OWN_SECRET);
    vend(server, store.options(), TimeUnit.DAYS.toMillis(1));
    warehouse.create("t", Warehouse.KEYED);
    warehouse.commit("t", "a 1 x", "b 2 x");
    warehouse.commit("t", "a 1 y");
    reads.expect(warehouse.read("t"), "p k v", "a 1 y", "b 2 x");
    for (String system : new String[] {"audit_log", "files", "snapshots", "schemas"}) {
      reads.sameAsPaimon(warehouse.read("t$" + system));
    }

    // A token this near its end is renewed at each use.
    vend(server, store.options(), TimeUnit.MINUTES.toMillis(10));
    ScanPlan plan = warehouse.read("t").plan();
    reads.check(
        "the token travels beside the plan, and alone",
        () -> {
          assertEquals(store.options(), plan.storageOptions());
          String shown = Reads.text(plan) + plan;
          for (String secret : new String[] {S3Proxy.SECRET_KEY, S3Proxy.ACCESS_KEY, OWN_SECRET}) {
            assertFalse(shown.contains(secret), shown);
          }
        });
    Map<String, String> revoked = store.options();
    revoked.put("s3.secret-key", "revoked");
    vend(server, revoked, TimeUnit.MINUTES.toMillis(10));
    reads.onWorker("the store checks the renewed token", plan, Reads.fails("Denied: .*"));

    // This token has a day to live, so only the store's refusal makes a reader fetch the next.
    List<Split> splits = plannedWithAValidToken(store, server, warehouse);
    vend(server, revoked, TimeUnit.DAYS.toMillis(1));
    FileStoreTable table = warehouse.table("t");
    ((RESTTokenFileIO) table.fileIO()).validToken();
    vend(server, store.options(), TimeUnit.DAYS.toMillis(1));
    List<String> values = new ArrayList<>();
    NativeReadBuilder.strict(table)
        .newRead()
        .createReader(splits)
        .forEachRemaining(row -> values.add(row.getString(2).toString()));
    Collections.sort(values);
    reads.check("a refused token is renewed", () -> assertEquals(Arrays.asList("x", "y"), values));
  }

  private static List<Split> plannedWithAValidToken(
      S3Proxy store, RestServer server, Warehouse warehouse) throws Exception {
    vend(server, store.options(), TimeUnit.MINUTES.toMillis(10));
    return warehouse.table("t").newReadBuilder().newScan().plan().splits();
  }

  private static void vend(RestServer server, Map<String, String> token, long millis) {
    server
        .controls()
        .setDataToken(Warehouse.id("t"), new RESTToken(token, System.currentTimeMillis() + millis));
  }
}
