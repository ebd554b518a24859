package dev.paimonscan.write;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.util.Arrays;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExactRefusalsTest {
  private static final String COLUMNS = "id BIGINT, seq BIGINT, v BIGINT";
  private static final String REMOVING =
      "merge-engine=partial-update partial-update.remove-record-on-delete=true";

  private Tables tables;

  @BeforeEach
  void open(@TempDir File folder) throws Exception {
    tables = new Tables(folder);
  }

  private static void assertRefused(Table table, String option, String remedy) {
    for (Executable create :
        Arrays.<Executable>asList(
            ExactWriteBuilder.stream(table)::newWrite, ExactWriteBuilder.batch(table)::newWrite)) {
      String message = assertThrows(IllegalArgumentException.class, create).getMessage();
      assertTrue(message.contains(option) && message.contains(remedy), message);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "partial-update | sequence.field=seq | Use a sequence group",
        "aggregation | sequence.field=seq | Remove it",
        "aggregation | local-merge-buffer-size=1mb | Remove it",
        "aggregation | bucket=-2 | fixed count",
        "aggregation | changelog-producer=full-compaction | changelog-producer=lookup",
        "aggregation | write.exact-merge.buffer-size=much | 128 mb",
        "partial-update fields.seq.sequence-group=v"
            + " | fields.v.aggregate-function=first_non_null_value | Use first_value",
        "aggregation aggregation.remove-record-on-delete=true"
            + " | fields.v.aggregate-function=first_value | another function",
        "aggregation aggregation.remove-record-on-delete=true"
            + " | fields.default-aggregate-function=first_non_null_value | another function",
        "partial-update fields.seq.sequence-group=v"
            + " partial-update.remove-record-on-sequence-group=seq"
            + " | deletion-vectors.enabled=true | force-lookup=true"
      })
  void whatCannotBeExactIsRefused(String engine, String option, String remedy) throws Exception {
    Table table = tables.create(COLUMNS, "merge-engine=" + engine, option, Tables.FULL);
    assertRefused(table, option.split("=")[0], remedy);
  }

  @Test
  void aChangelogOfFullCompactionsWorksWithoutRetractions() throws Exception {
    FileStoreTable table =
        tables.create(
            COLUMNS,
            "merge-engine=aggregation fields.v.aggregate-function=sum",
            "changelog-producer=full-compaction ignore-delete=true");
    try (Writer writer = new Writer(tables, ExactWriteBuilder.stream(table))) {
      for (int i = 0; i < 3; i++) {
        writer.write("+I(1,0,2)");
        writer.commit();
      }
    }
    tables.compact(ExactWriteBuilder.batch(table));
    assertEquals("[(1,0,6)]", Tables.readBothWays(table).toString());
  }

  @Test
  void aColumnThatADeleteCannotClearIsRefused() throws Exception {
    Table table =
        tables.create(
            "id BIGINT, v BIGINT NOT NULL",
            "merge-engine=aggregation aggregation.remove-record-on-delete=true",
            "fields.v.aggregate-function=sum",
            Tables.LOOKUP);
    assertRefused(table, "aggregation.remove-record-on-delete", "nullable");
  }

  @Test
  void safeCompactionMustBeStoredAndNotOverruled() throws Exception {
    Table plain = tables.create(COLUMNS, REMOVING);
    assertRefused(plain, "stored options", "force-lookup=true");
    assertRefused(plain.copy(Tables.options(Tables.FULL)), "stored options", "force-lookup=true");
    Table safe = tables.create(COLUMNS, REMOVING, Tables.FULL);
    assertRefused(
        safe.copy(Tables.options("compaction.max-size-amplification-percent=200")),
        "options of this job",
        "force-lookup=true");
    assertRefused(
        tables.create(COLUMNS, REMOVING, Tables.FULL, "compaction.force-up-level-0=true"),
        "compaction.force-up-level-0",
        "Remove it");
  }

  @Test
  void aTableWhoseRecordsAllFoldNeedsNoCompactionOption() throws Exception {
    Table table = tables.create(COLUMNS, "merge-engine=partial-update");
    try (Writer writer = new Writer(tables, ExactWriteBuilder.stream(table))) {
      writer.write("+I(1,2,null)", "+I(1,null,3)");
      assertEquals(1, writer.commit());
    }
    assertEquals("[(1,2,3)]", Tables.readBothWays(table).toString());
  }
}
