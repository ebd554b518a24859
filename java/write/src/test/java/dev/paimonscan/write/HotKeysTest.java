package dev.paimonscan.write;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.util.Collections;
import java.util.List;
import org.apache.paimon.table.FileStoreTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How many files the updates of one key cost, and how much is held back. */
class HotKeysTest {
  private static final String COLUMNS = "id BIGINT, seq BIGINT, total BIGINT, last STRING";
  private static final String FUNCTIONS =
      "fields.total.aggregate-function=sum fields.last.aggregate-function=last_non_null_value";
  private static final String GROUP =
      "merge-engine=partial-update fields.seq.sequence-group=total,last " + FUNCTIONS;

  private Tables tables;
  private FileStoreTable table;

  @BeforeEach
  void open(@TempDir File folder) throws Exception {
    tables = new Tables(folder);
  }

  private Writer writer(String options) throws Exception {
    table = tables.create(COLUMNS, options, Tables.LOOKUP);
    return new Writer(tables, ExactWriteBuilder.stream(table));
  }

  private void assertCommits(Writer writer, int depth, String row) throws Exception {
    assertEquals(depth, writer.commit());
    assertEquals(depth, writer.metric("lastCommitDepth"));
    assertEquals(Collections.singletonList(row), Tables.readBothWays(table));
  }

  @Test
  void updatesInSequenceFoldAndALateOneCostsTwoFiles() throws Exception {
    try (Writer writer = writer(GROUP)) {
      for (int i = 0; i < 1000; i++) {
        writer.write("+U(1," + i + ",1,v" + i + ")");
      }
      assertCommits(writer, 1, "(1,999,1000,v999)");
      for (int i = 1000; i < 2000; i++) {
        writer.write("+U(1," + (i == 1500 ? 7 : i) + ",1,v" + i + ")");
      }
      assertCommits(writer, 3, "(1,1999,2000,v1999)");
      writer.write("+U(1,2000,1,null)");
      assertCommits(writer, 1, "(1,2000,2001,v1999)");
      assertEquals(3, writer.metric("maxDepth"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file.format=parquet",
        "file.format=orc",
        "metadata.stats-mode=none",
        "data-file.thin-mode=true",
        "deletion-vectors.enabled=true"
      })
  void aKeyThatIsBehindOtherKeysFoldsByItsOwnSequence(String option) throws Exception {
    try (Writer writer = writer(GROUP + " " + option)) {
      writer.write("+U(1,1000,1,ahead)", "+U(2,30,1,stored)", "+U(3,1000,1,ahead)");
      writer.commit();
      for (int i = 27; i < 100; i++) {
        writer.write("+U(2," + i + ",1," + (i < 30 ? "late" : null) + ")");
      }
      // The three that are older than the stored row, and one for all the others.
      assertEquals(4, writer.commit());
    }
    assertEquals("(2,99,74,stored)", Tables.readBothWays(table).get(1));
  }

  @Test
  void anyNumberOfDeletesAndReinsertsCostsTwoFiles() throws Exception {
    try (Writer writer =
        writer("merge-engine=partial-update partial-update.remove-record-on-delete=true")) {
      for (int i = 0; i < 1000; i++) {
        writer.write(
            "+U(1,0,0,old)", "-D(1,0,0,old)", "+I(1," + i + ",null,null)", "+U(1,null,5,null)");
      }
      assertCommits(writer, 2, "(1,999,5,null)");
    }
  }

  @Test
  void soDoesAStreamOfRetractionsThatUpdatesUndo() throws Exception {
    try (Writer writer = writer("merge-engine=aggregation " + FUNCTIONS)) {
      writer.write("+I(1,0,0,v0)");
      for (int i = 0; i < 1000; i++) {
        writer.write("-U(1,0," + i + ",v" + i + ")", "+U(1,0," + (i + 1) + ",v" + (i + 1) + ")");
      }
      assertCommits(writer, 2, "(1,0,1000,v1000)");
    }
  }

  @Test
  void heldRecordsStayWithinTheBuffer() throws Exception {
    try (Writer writer = writer(GROUP + " write.exact-merge.buffer-size=256kb")) {
      long most = 0;
      for (int sequence = 2; sequence > 0; sequence--) {
        for (int key = 0; key < 3000; key++) {
          writer.write("+U(" + key + "," + sequence + ",1,v" + sequence + ")");
          most = Math.max(most, writer.metric("bufferedBytes"));
        }
      }
      writer.commit();
      assertTrue(most > 128 << 10 && most <= 256 << 10, "held " + most);
    }
    List<String> rows = Tables.readBothWays(table);
    assertEquals(3000, rows.stream().filter(row -> row.endsWith(",2,2,v2)")).count());
  }
}
