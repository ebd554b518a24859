package dev.paimonscan.spark;

import dev.paimonscan.servers.HiveMetastore;
import java.nio.file.Path;
import java.util.Map;

class Hive2CatalogTest extends ReplaceScenarios {
  private HiveMetastore server;

  @Override
  Map<String, String> start(Path folder) throws Exception {
    server = new HiveMetastore(folder);
    return server.catalogOptions();
  }

  @Override
  void stop() throws Exception {
    server.close();
  }
}
