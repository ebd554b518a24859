package dev.paimonscan.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class DatabaseCompactionTest extends InWarehouse {
  @Test
  void aTableWithExactMergesMustBeLeftOut() throws Exception {
    create("plain (k INT)", "primary-key=k bucket=1");
    create("kept (k INT)", "primary-key=k bucket=1 write.exact-merge=true");
    commit("plain", "1");
    commit("kept", "1");
    ours.assertFails(
        "Cannot compact default.kept",
        "CALL sys.compact_database(including_databases => 'default')");
    assertEquals("[+I[0]]", ours.rows("SELECT level FROM `plain$files`").toString());

    ours.run("CALL sys.compact_database(excluding_tables => 'default.kept')");
    assertEquals("[+I[5]]", ours.rows("SELECT level FROM `plain$files`").toString());
    assertEquals("[+I[0]]", ours.rows("SELECT level FROM `kept$files`").toString());
  }
}
