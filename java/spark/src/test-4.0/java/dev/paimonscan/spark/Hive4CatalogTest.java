package dev.paimonscan.spark;

import dev.paimonscan.hive4.Hive4Metastore;
import java.nio.file.Path;
import java.util.Map;

class Hive4CatalogTest extends ReplaceScenarios {
  private Hive4Metastore server;

  @Override
  Map<String, String> start(Path folder) throws Exception {
    server = new Hive4Metastore(folder);
    return server.catalogOptions();
  }

  @Override
  void stop() throws Exception {
    server.close();
  }
}
