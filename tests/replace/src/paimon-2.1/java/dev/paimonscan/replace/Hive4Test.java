package dev.paimonscan.replace;

import dev.paimonscan.hive4.Hive4Metastore;
import java.util.Map;

class Hive4Test extends HiveScenarios {
  private Hive4Metastore server;

  @Override
  Map<String, String> start() throws Exception {
    server = new Hive4Metastore(folder);
    return server.catalogOptions();
  }

  @Override
  void stop() throws Exception {
    server.close();
  }
}
