package dev.paimonscan.replace;

import dev.paimonscan.servers.HiveMetastore;
import java.util.Map;

class Hive2Test extends HiveScenarios {
  private HiveMetastore server;

  @Override
  Map<String, String> start() throws Exception {
    server = new HiveMetastore(folder);
    return server.catalogOptions();
  }

  @Override
  void stop() throws Exception {
    server.close();
  }
}
