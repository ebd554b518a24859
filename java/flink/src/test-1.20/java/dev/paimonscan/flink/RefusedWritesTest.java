package dev.paimonscan.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Paimon 1.3 lacks what safe writes need. */
class RefusedWritesTest extends InWarehouse {
  @ParameterizedTest
  @ValueSource(strings = {"bucket.per-partition-count-enabled", "write.exact-merge"})
  void aTableWithTheOptionIsReadButNotWritten(String option) throws Exception {
    create(
        "t (pt INT, k INT) PARTITIONED BY (pt)", "primary-key=pt,k bucket=2 " + option + "=true");
    commit("t", "1,1");
    ours.assertFails(option + " is on, and Paimon 1.3 has no way", "INSERT INTO t VALUES (1, 2)");
    ours.assertFails(option + " is on", "CALL sys.compact(`table` => 'default.t')");
    assertEquals("[+I[1, 1]]", ours.rows("SELECT * FROM t").toString());
  }
}
