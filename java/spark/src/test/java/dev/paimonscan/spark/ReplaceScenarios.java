package dev.paimonscan.spark;

import static dev.paimonscan.spark.Sessions.assertFails;
import static dev.paimonscan.spark.Sessions.rows;
import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.replace.Steps;
import dev.paimonscan.replace.Tables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.paimon.catalog.Identifier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** REPLACE TABLE in Spark SQL, checked through a stock catalog. {@code $t} is the target. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ReplaceScenarios {
  private static final List<String> OLD = asList("1|old", "2|old");

  /** Its last task fails, after others have written files. */
  private static final String FAILING =
      "SELECT CAST(CASE WHEN id < 5 THEN '1' ELSE 'bad' END AS INT) AS n, id FROM range(0, 6, 1, 6)";

  /** What the function {@code meanwhile} does, in a task. */
  private static volatile Callable<?> meanwhile;

  SparkSession spark;
  Map<String, String> options;
  Tables tables;
  Identifier name;

  /** Starts the catalog's server, and returns the options that reach it. */
  abstract Map<String, String> start(Path folder) throws Exception;

  void stop() throws Exception {}

  boolean repartitions() {
    return true;
  }

  @BeforeAll
  void connect(@TempDir Path folder) throws Exception {
    options = start(folder);
    tables = new Tables(options);
    spark = Sessions.open(options);
    UDF1<Long, Long> function =
        id -> {
          // Two listings at once deadlock in Paimon 0.9's pool of Hive clients.
          synchronized (ReplaceScenarios.class) {
            meanwhile.call();
          }
          return id;
        };
    spark.udf().register("meanwhile", function, LongType);
  }

  @AfterAll
  void disconnect() throws Exception {
    tables.close();
    stop();
  }

  @BeforeEach
  void createTarget() throws Exception {
    name = Tables.newName();
    sql("CREATE TABLE $t (id BIGINT, data STRING) USING paimon");
    Tables.write(tables.get(name), OLD.toArray(new String[0]));
  }

  Dataset<Row> sql(String statement) {
    return spark.sql(statement.replace("$t", name.getObjectName()));
  }

  List<String> partitionings() {
    return repartitions() ? asList("", "PARTITIONED BY (id)") : singletonList("");
  }

  @Test
  void aFailedTaskChangesNothingWhereStockPaimonLosesTheRows() throws Exception {
    List<Object> before = tables.state(name);
    for (String partitioning : partitionings()) {
      assertFails(
          "bad", () -> sql("REPLACE TABLE $t USING paimon " + partitioning + " AS " + FAILING));
      assertEquals(before, tables.state(name));
    }
    assertThrows(
        Exception.class, () -> sql("REPLACE TABLE stock.db.$t USING paimon AS " + FAILING));
    assertFalse(
        tables.stock.listTables("db").contains(name.getObjectName())
            && OLD.equals(tables.rows(name)));
  }

  @Test
  void whileTheQueryRunsNothingShows() throws Exception {
    List<Object> before = tables.state(name).subList(0, 7);
    int[] looks = {0};
    meanwhile =
        () -> {
          assertEquals(before, tables.state(name).subList(0, 7));
          return looks[0]++;
        };
    sql("REPLACE TABLE $t USING paimon AS SELECT meanwhile(id) AS n FROM range(0, 3, 1, 3)");
    assertTrue(looks[0] > 0);
    assertEquals(asList("0", "1", "2"), tables.rows(name));
  }

  @Test
  void anInvalidOrUnsafeDefinitionChangesNothing() throws Exception {
    List<Object> before = tables.state(name);
    for (String definition :
        asList(
            "(a INT, a INT) USING paimon",
            "(a INT) USING paimon TBLPROPERTIES ('bucket'='2')",
            "(a INT, b INT) USING paimon PARTITIONED BY (b) TBLPROPERTIES ('primary-key'='c')")) {
      assertThrows(Exception.class, () -> sql("CREATE OR REPLACE TABLE $t " + definition));
    }
    assertFails("no Paimon data table", () -> sql("CREATE OR REPLACE TABLE $t (a INT) USING csv"));
    assertFails("cannot move", () -> sql("REPLACE TABLE $t (a INT) USING paimon LOCATION '/else'"));
    if (!repartitions()) {
      assertFails(
          "partitioning",
          () -> sql("REPLACE TABLE $t (a INT, b INT) USING paimon PARTITIONED BY (b)"));
    }
    assertEquals(before, tables.state(name));
  }

  @Test
  void theNewTableMayBeUnrelatedAndIsAnOrdinaryOne() throws Exception {
    for (String partitioning : partitionings()) {
      sql(
          "REPLACE TABLE $t USING paimon "
              + partitioning
              + " TBLPROPERTIES ('primary-key'='k,id', 'bucket'='2')"
              + " AS SELECT 'k' AS k, CAST(id AS INT) AS id, id AS v FROM range(2)");
      assertEquals(asList("k", "id"), tables.get(name).primaryKeys());
      assertEquals(partitioning.isEmpty(), tables.get(name).partitionKeys().isEmpty());
      sql("INSERT INTO stock.db.$t VALUES ('k', 1, 10), ('l', 1, 11)");
      sql("CALL stock.sys.compact(table => 'db.$t')");
      assertEquals(asList("k|0|0", "k|1|10", "l|1|11"), rows(sql("SELECT * FROM $t")));
      tables.assertExpiryLeavesNothingElse(name);
    }
  }

  @Test
  void emptyAndMissingTables() throws Exception {
    sql("REPLACE TABLE $t (a INT) USING paimon");
    assertEquals(singletonList("a"), tables.get(name).rowType().getFieldNames());
    assertEquals(emptyList(), tables.rows(name));
    sql("REPLACE TABLE $t USING paimon AS SELECT id FROM range(0)");
    assertEquals(emptyList(), rows(sql("SELECT id FROM $t")));

    name = Tables.newName();
    assertFails("cannot be found", () -> sql("REPLACE TABLE $t USING paimon AS SELECT 1 AS a"));
    assertFails("bad", () -> sql("CREATE OR REPLACE TABLE $t USING paimon AS " + FAILING));
    assertFalse(tables.stock.listTables("db").contains(name.getObjectName()));
    sql("CREATE OR REPLACE TABLE $t (a INT) USING paimon");
    sql("CREATE OR REPLACE TABLE $t USING paimon AS SELECT 5 AS b");
    sql("CREATE TABLE $t_copy USING paimon AS SELECT * FROM $t");
    assertEquals(singletonList("5"), rows(sql("SELECT b FROM $t_copy")));
  }

  @Test
  void aQueryThatReadsTheTargetSeesTheOldRows() throws Exception {
    sql(
        "REPLACE TABLE $t USING paimon AS SELECT (SELECT max(data) FROM $t) AS data, id + 1 AS id FROM $t");
    assertEquals(asList("old|2", "old|3"), tables.rows(name));
    sql("CREATE OR REPLACE TEMPORARY VIEW target AS SELECT * FROM $t");
    String partitioning = partitionings().get(partitionings().size() - 1);
    sql(
        "REPLACE TABLE $t USING paimon "
            + partitioning
            + " AS SELECT id * 2 AS id, data FROM target");
    assertEquals(asList("4|old", "6|old"), tables.rows(name));
  }

  @Test
  void aQueryAnalysedBeforeTheReplaceReadsTheOldTableWhereStockReadsAMix() {
    Dataset<Row> ours = sql("SELECT * FROM $t");
    Dataset<Row> stock = sql("SELECT * FROM stock.db.$t");
    sql("REPLACE TABLE $t USING paimon AS SELECT 7L AS id, 8 AS other");
    assertEquals(OLD, rows(ours));
    assertEquals(singletonList("7|null"), rows(stock));
    assertEquals(singletonList("7|8"), rows(sql("SELECT * FROM $t")));
  }

  @Test
  void aWriteDuringTheQueryFailsTheReplaceAndSurvives() throws Exception {
    meanwhile =
        () -> {
          Tables.write(tables.get(name), "3|late");
          return null;
        };
    assertFails(
        "written to meanwhile",
        () ->
            sql(
                "REPLACE TABLE $t USING paimon AS SELECT meanwhile(id) AS n FROM range(0, 1, 1, 1)"));
    assertEquals(asList("1|old", "2|old", "3|late"), tables.rows(name));
    tables.assertExpiryLeavesNothingElse(name);
  }

  @Test
  void timeTravelCrossesAReplace() throws Exception {
    tables.get(name).createTag("before", 1);
    long then = tables.get(name).snapshotManager().snapshot(1).timeMillis();
    sql("REPLACE TABLE $t USING paimon TBLPROPERTIES ('primary-key'='k') AS SELECT 1 AS k, 2 AS v");
    assertEquals(OLD, rows(sql("SELECT * FROM $t VERSION AS OF 1")));
    assertEquals(OLD, rows(sql("SELECT * FROM $t VERSION AS OF 'before'")));
    assertEquals(OLD, rows(sql("SELECT * FROM $t TIMESTAMP AS OF timestamp_millis(" + then + ")")));
  }

  @Test
  void thePlanIsAtomicAndCachesAreDropped() throws Exception {
    String statement =
        "REPLACE TABLE $t USING paimon PARTITIONED BY (id) AS SELECT 1 AS id, 2 AS v";
    assertTrue(
        sql("EXPLAIN " + statement).first().getString(0).contains("AtomicReplaceTableAsSelect"));
    sql("CACHE TABLE $t");
    sql("REPLACE TABLE $t USING paimon AS SELECT 3L AS id, 'new' AS data");
    assertEquals(singletonList("3|new"), rows(sql("SELECT * FROM $t")));
  }

  @Test
  void dataFrameWritersKeepTheirStockMeaning() throws Exception {
    Dataset<Row> data = sql("SELECT 3L AS id, 'new' AS data");
    sql("CREATE TABLE $t_twin (id BIGINT, data STRING) USING paimon TBLPROPERTIES ('note'='x')");
    sql("ALTER TABLE $t SET TBLPROPERTIES ('note'='x')");
    data.write().format("paimon").mode("overwrite").saveAsTable(name.getObjectName());
    data.write()
        .format("paimon")
        .mode("overwrite")
        .saveAsTable("stock." + name.getFullName() + "_twin");
    Identifier twin = Identifier.create("db", name.getObjectName() + "_twin");
    assertEquals(tables.get(twin).options().get("note"), tables.get(name).options().get("note"));
    assertEquals(singletonList("3|new"), tables.rows(name));

    data.writeTo(name.getObjectName()).option("primary-key", "id").option("bucket", "3").replace();
    assertEquals(singletonList("id"), tables.get(name).primaryKeys());
    assertEquals(3, tables.get(name).coreOptions().bucket());
  }

  @Test
  void aWriteCompletesAReplaceThatDiedAfterItsCommitPoint() throws Exception {
    leavePinned();
    assertFails("TableIsBeingReplaced", () -> sql("INSERT INTO stock.db.$t VALUES (1)"));
    assertEquals(singletonList("7"), rows(sql("SELECT * FROM $t")));
    assertEquals(OLD, rows(sql("SELECT * FROM $t VERSION AS OF 1")));
    sql("INSERT INTO $t VALUES (8)");
    assertEquals(asList("7", "8"), tables.rows(name));
  }

  void leavePinned() throws Exception {
    Steps.replaceUntil("create snapshot", options, name);
  }
}
