package dev.paimonscan.write;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.table.FileStoreTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Flushes, commits, restarts and compactions at random places, against one pass. */
class RandomHistoriesTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final String OFTEN = "num-sorted-run.compaction-trigger=3";

  private Tables tables;

  @BeforeEach
  void open(@TempDir File folder) throws Exception {
    tables = new Tables(folder);
  }

  /** The rows of the model that a read lacks, and those it has too many. */
  private List<String> differences(Histories.Kind kind, String options, boolean exact)
      throws Exception {
    return differences(kind, options, exact, 300, 8);
  }

  private List<String> differences(
      Histories.Kind kind, String options, boolean exact, int keys, int longest) throws Exception {
    Random random = new Random(SEED + options.hashCode());
    Histories histories = new Histories(kind, random.nextLong(), keys, longest);
    FileStoreTable table = tables.create(kind.schema(options));
    int half = histories.later.size() / 2;
    for (List<GenericRow> records :
        Arrays.asList(
            histories.base,
            histories.later.subList(0, half),
            histories.later.subList(half, histories.later.size()))) {
      FileStoreTable fresh = tables.reopen(table);
      try (Writer writer =
          new Writer(
              tables, exact ? ExactWriteBuilder.stream(fresh) : fresh.newStreamWriteBuilder())) {
        for (GenericRow record : records) {
          writer.write.write(record);
          int chance = records == histories.base ? -1 : random.nextInt(600);
          if (chance == 0) {
            writer.flush();
          } else if (chance == 1) {
            writer.commit();
          }
        }
        writer.commit();
      }
    }
    List<String> model = histories.model(table);
    List<String> differences = differences(model, Tables.readBothWays(table));
    tables.compact(exact ? ExactWriteBuilder.batch(table) : table.newBatchWriteBuilder());
    differences.addAll(differences(model, Tables.read(table.newReadBuilder())));
    return differences;
  }

  private static List<String> differences(List<String> model, List<String> rows) {
    List<String> found = new ArrayList<>();
    model.stream().filter(row -> !rows.contains(row)).forEach(row -> found.add("lacks " + row));
    rows.stream().filter(row -> !model.contains(row)).forEach(row -> found.add("has " + row));
    return found;
  }

  @ParameterizedTest
  @EnumSource
  void theExactWriterGivesWhatOnePassGives(Histories.Kind kind) throws Exception {
    for (String options :
        Arrays.asList(
            Tables.FULL + " " + Tables.NO_COMPACTION,
            Tables.FULL + " " + OFTEN + " changelog-producer=input",
            Tables.LOOKUP + " " + OFTEN,
            Tables.LOOKUP + " write.exact-merge.buffer-size=40kb")) {
      assertEquals(Collections.emptyList(), differences(kind, options, true), options);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"REMOVING", "GROUP_ORDERED", "GROUP_RETRACTING", "AGGREGATES_RETRACTING"})
  void soItDoesWithDeletionVectors(Histories.Kind kind) throws Exception {
    assertEquals(Collections.emptyList(), differences(kind, "deletion-vectors.enabled=true", true));
  }

  @ParameterizedTest
  @EnumSource(names = {"GROUP_ORDERED", "GROUP_RETRACTING", "GROUP_REMOVING"})
  void soItDoesWithHotKeysWhoseSequencesDriftApart(Histories.Kind kind) throws Exception {
    for (String options : Arrays.asList(Tables.FULL + " " + OFTEN, Tables.LOOKUP)) {
      assertEquals(Collections.emptyList(), differences(kind, options, true, 12, 160), options);
    }
  }

  @ParameterizedTest
  @EnumSource
  void paimonsWriterDiffersWhereRecordsDoNotFold(Histories.Kind kind) throws Exception {
    List<String> differences = differences(kind, OFTEN, false);
    assertEquals(kind.stockDiffers, !differences.isEmpty(), differences::toString);
  }
}
