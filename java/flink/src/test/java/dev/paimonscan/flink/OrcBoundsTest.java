package dev.paimonscan.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.junit.jupiter.api.Test;

/** Paimon prunes ORC files by bounds that are padded, or spoilt by NaN. We lose no row by them. */
class OrcBoundsTest extends InWarehouse {
  private void write(GenericRow... rows) throws Exception {
    BatchWriteBuilder builder = table("t").newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (GenericRow row : rows) {
        write.write(row);
      }
      commit.commit(write.prepareCommit());
    }
  }

  private static GenericRow row(int key, String text, double number) {
    return GenericRow.of(key, BinaryString.fromString(text), number);
  }

  @Test
  void soDoLookupsAndTheLeastValue() throws Exception {
    create("t (k INT, c CHAR(4), d DOUBLE)", "file.format=orc");
    write(row(1, "a", Double.NaN), row(2, "a", -5), row(3, "a", 7));
    write(row(4, "a", -0.0));
    Session stream = new Session(Session.OURS, folder);
    assertEquals("[+I[4]]", stream.first(1, "SELECT k FROM t WHERE d = 0").toString());
    // Paimon 1.3 takes no bounds for MIN, and its lookups need RocksDB, which this cluster lacks.
    assumeFalse(Cluster.LINE.equals("1.20"));
    String lookup =
        "SELECT t.k FROM (SELECT *, PROCTIME() AS seen FROM (VALUES 2, 3, 4) AS given(k)) f"
            + " JOIN t FOR SYSTEM_TIME AS OF f.seen ON f.k = t.k WHERE d >= 0 AND d < 8";
    assertEquals("[+I[3], +I[4]]", stream.rows(lookup).toString());
    // With a NaN, Flink's own answer depends on the order of the rows.
    assertFalse(takesTheLeastFromBounds(ours));
    assertTrue(takesTheLeastFromBounds(Session.batch(Session.STOCK, folder)));
  }

  private static boolean takesTheLeastFromBounds(Session session) {
    return session.environment.explainSql("SELECT MIN(d) FROM t").contains("aggregates=[");
  }

  @Test
  void batchesAndStreamsFindEveryRow() throws Exception {
    create("t (k INT, c CHAR(4), d DOUBLE)", "file.format=orc source.split.open-file-cost=1gb");
    write(row(1, "ab", Double.NaN), row(2, "ab", 1));
    write(row(3, "zz", 9));
    assertEquals(
        "[]", Session.batch(Session.STOCK, folder).rows("SELECT k FROM t WHERE d < 2").toString());
    for (String test : new String[] {"d < 2", "d = 1", "c <= 'ab' AND k > 1"}) {
      String query = "SELECT k FROM t WHERE " + test;
      assertEquals("[+I[2]]", ours.rows(query).toString(), test);
      assertEquals(1, Metrics.scanned(ours.last, "splits"), test);
      assertEquals("[+I[2]]", new Session(Session.OURS, folder).first(1, query).toString(), test);
    }
  }
}
