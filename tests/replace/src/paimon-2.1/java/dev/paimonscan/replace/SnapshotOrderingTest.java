package dev.paimonscan.replace;

import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.apache.paimon.types.DataTypes.INT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.paimonscan.write.replace.StagedReplace;
import java.nio.file.Path;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.schema.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables whose rows are as new as the id of their snapshot. */
class SnapshotOrderingTest {
  private static final Schema SCHEMA =
      Schema.newBuilder()
          .column("id", INT())
          .column("v", INT())
          .primaryKey("id")
          .option("bucket", "1")
          .option("write-only", "true")
          .option("sequence.snapshot-ordering", "true")
          .build();

  @Test
  void stagedRowsNeverOutrankLaterWrites(@TempDir Path folder) throws Exception {
    try (Tables tables = new Tables(singletonMap("warehouse", folder.toString()))) {
      Identifier name = tables.create(SCHEMA, "1|0");
      Scenarios.assertRefused("in one commit", staged(tables, name, 3)::publish);
      assertEquals(singletonList("1|0"), tables.rows(name));

      staged(tables, name, 2).publish();
      assertEquals(singletonList("1|2"), tables.rows(name));
      Tables.write(tables.get(name), "1|99");
      assertEquals(singletonList("1|99"), tables.rows(name));
    }
  }

  private static StagedReplace staged(Tables tables, Identifier name, int commits)
      throws Exception {
    StagedReplace replace = StagedReplace.stage(tables.stock, name, SCHEMA);
    for (int commit = 1; commit <= commits; commit++) {
      Tables.write(replace.table(), "1|" + commit);
    }
    return replace;
  }
}
