package dev.paimonscan.catalogs;

import dev.paimonscan.servers.HiveMetastore;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The scenarios that apply to a Hive Metastore, which keeps neither snapshots nor rules. */
class HiveCatalogTest {
  @TestFactory
  List<DynamicTest> theWorkerReadsWhatWasPlanned(@TempDir Path folder) throws Exception {
    try (HiveMetastore server = new HiveMetastore(folder)) {
      Warehouse warehouse = new Warehouse(server);
      Reads reads = new Reads(server);
      EveryKindOfRead.plan(warehouse, reads);
      Decorators.planOwn(warehouse, reads);
      // Paimon's id of a Hive table is its name and the second of its creation.
      new Generations(server, new Interruption(), server::resetCreationTimes, reads).plan();
      if (Release.HAS_PRIVILEGES) {
        Decorators.planPrivileges(server, warehouse, reads);
      }
      return reads.stopCatalogAndRead(folder);
    }
  }
}
