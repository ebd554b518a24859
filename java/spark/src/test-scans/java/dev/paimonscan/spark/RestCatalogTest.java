package dev.paimonscan.spark;

import static dev.paimonscan.spark.Sessions.assertFails;

import dev.paimonscan.servers.RestServer;
import java.nio.file.Path;
import java.util.Map;

class RestCatalogTest extends ReplaceScenarios {
  private RestServer server;

  @Override
  Map<String, String> start(Path folder) throws Exception {
    server = new RestServer(folder);
    return server.catalogOptions();
  }

  @Override
  void stop() throws Exception {
    server.close();
  }

  @Override
  boolean repartitions() {
    return false;
  }

  @Override
  void leavePinned() {
    boolean[] pinned = {false};
    server.beforeEachChange(
        call -> {
          if (pinned[0] && call.endsWith("/commit")) {
            throw new IllegalStateException("planted failure");
          }
          pinned[0] |= call.endsWith("/replace");
        });
    try {
      assertFails("is published", () -> sql("REPLACE TABLE $t USING paimon AS SELECT 7 AS n"));
    } finally {
      server.beforeEachChange(call -> {});
    }
  }
}
