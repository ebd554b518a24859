package dev.paimonscan.catalogs;

import dev.paimonscan.servers.RestServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Every scenario on Paimon's REST server. */
class RestCatalogTest {
  @TestFactory
  List<DynamicTest> theWorkerReadsWhatWasPlanned(@TempDir Path folder) throws Exception {
    try (RestServer server = new RestServer(folder)) {
      Warehouse warehouse = new Warehouse(server);
      Reads reads = new Reads(server);
      EveryKindOfRead.plan(warehouse, reads);
      UnpublishedSnapshots.plan(server, warehouse, reads);
      BranchAuthorization.plan(server, warehouse, reads);
      if (Release.HAS_MASKS) {
        RowFiltersAndMasks.plan(server, warehouse, reads);
      }
      Decorators.planOwn(warehouse, reads);
      Interruption interruption = new Interruption();
      server.beforeEachRequest(interruption::step);
      new Generations(server, interruption, () -> {}, reads).plan();
      return reads.stopCatalogAndRead(folder);
    }
  }
}
