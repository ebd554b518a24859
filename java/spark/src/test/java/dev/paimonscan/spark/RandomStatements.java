package dev.paimonscan.spark;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;

/**
 * Feeds a {@link Comparison} a seeded sequence of DDL, DML, queries and procedures. No statement
 * depends on the order of rows. Some fail, and must then fail alike.
 */
final class RandomStatements {
  private static final boolean CURRENT = !Connector.RELEASE.equals("V0_9");

  private static final List<String> TYPES =
      List.of(
          "INT",
          "BIGINT",
          "DOUBLE",
          "DECIMAL(9, 2)",
          "DECIMAL(25, 4)",
          "STRING",
          "VARCHAR(20)",
          "BOOLEAN",
          "DATE",
          "TIMESTAMP",
          "ARRAY<INT>",
          "STRUCT<a: INT, b: STRING>");

  private static final List<String> APPEND =
      List.of(
          "",
          "bucket=2 bucket-key=k",
          "deletion-vectors.enabled=true",
          "file-index.bloom-filter.columns=k compaction.min.file-num=2",
          CURRENT ? "row-tracking.enabled=true" : "",
          CURRENT ? "row-tracking.enabled=true data-evolution.enabled=true" : "");

  private static final List<String> KEYED =
      List.of(
          "bucket=1",
          "bucket=3 num-sorted-run.compaction-trigger=2",
          "bucket=2 write-only=true",
          "",
          "bucket=2 deletion-vectors.enabled=true",
          "bucket=1 changelog-producer=input",
          "bucket=2 changelog-producer=lookup",
          "bucket=1 snapshot.num-retained.min=2 snapshot.num-retained.max=3",
          "bucket=1 merge-engine=first-row changelog-producer=lookup",
          "bucket=2 merge-engine=partial-update ignore-delete=true",
          "bucket=1 merge-engine=aggregation fields.n.aggregate-function=sum",
          "bucket=2 merge-engine=aggregation fields.n.aggregate-function=max force-lookup=true",
          CURRENT ? "bucket=-2" : "bucket=1");

  private final Random random;
  private final Comparison sides;
  private final RandomCalls calls;
  private final List<Subject> subjects = List.of(new Subject("t1"), new Subject("t2"));
  private int columns;

  /** A table, with the tags and branches that were asked for since it was defined or rescaled. */
  static final class Subject {
    final String name;
    final List<String> tags = new ArrayList<>();
    final List<String> branches = new ArrayList<>();
    boolean hasPast;

    Subject(String name) {
      this.name = name;
    }

    void startAnew(boolean withPast) {
      tags.clear();
      branches.clear();
      hasPast = withPast;
    }
  }

  RandomStatements(long seed, Comparison sides) {
    random = new Random(seed);
    this.sides = sides;
    calls = new RandomCalls(random, sides);
  }

  void step() throws Exception {
    Subject subject = pick(subjects);
    FileStoreTable table = sides.table(subject.name);
    int dice = random.nextInt(100);
    if (table == null) {
      subject.startAnew(false);
      define(pick(List.of("CREATE", "CREATE", "CREATE OR REPLACE")), subject, random.nextBoolean());
    } else if (dice < 30 || table.snapshotManager().latestSnapshotId() == null) {
      write(subject, table);
    } else if (dice < 58) {
      calls.call(subject);
    } else if (dice < 84) {
      query(subject, table);
    } else if (dice < 93) {
      alter(subject, table);
    } else if (dice < 96) {
      sides.run(
          pick(
                  List.of(
                      "SET `spark.paimon.write.use-v2-write`=",
                      "SET spark.sql.adaptive.enabled=",
                      "SET spark.sql.codegen.wholeStage="))
              + random.nextBoolean());
    } else if (dice < 99) {
      subject.startAnew(true);
      define(pick(List.of("REPLACE", "CREATE OR REPLACE")), subject, true);
    } else {
      sides.run("DROP TABLE " + subject.name);
    }
  }

  private void define(String verb, Subject subject, boolean withQuery) throws Exception {
    List<String> fields = new ArrayList<>(List.of("k INT", "pt STRING", "n BIGINT"));
    for (int i = random.nextInt(3); i >= 0; i--) {
      fields.add(newColumn());
    }
    boolean partitioned = random.nextBoolean();
    String key = partitioned && random.nextInt(8) > 0 ? "pt,k" : "k";
    String options =
        random.nextInt(3) == 0
            ? pick(APPEND)
            : "primary-key=" + key + " " + (partitioned && key.equals("k") ? "" : pick(KEYED));
    options += " file.format=" + pick(List.of("parquet", "parquet", "orc", "avro"));
    sides.run(
        "%s TABLE %s %s USING paimon %s TBLPROPERTIES (%s) %s"
            .formatted(
                verb,
                subject.name,
                withQuery ? "" : "(" + String.join(", ", fields) + ")",
                partitioned ? "PARTITIONED BY (pt)" : "",
                Stream.of(options.trim().split(" +"))
                    .map(option -> "'" + option.replace("=", "'='") + "'")
                    .collect(joining(", ")),
                withQuery ? "AS " + rows(fields) : ""));
  }

  private void write(Subject subject, FileStoreTable table) throws Exception {
    String t = subject.name;
    String rows = rows(table);
    List<String> statements =
        new ArrayList<>(
            List.of(
                "INSERT INTO %1$s %2$s",
                "INSERT INTO %1$s %2$s",
                "INSERT INTO %1$s %2$s",
                "INSERT INTO %1$s %2$s",
                "INSERT OVERWRITE %1$s %2$s",
                "SAVE_AS_TABLE append %1$s %2$s",
                "UPDATE %1$s SET n = n + 1 WHERE %3$s",
                "DELETE FROM %1$s WHERE %3$s",
                "DELETE FROM %1$s WHERE %3$s",
                "MERGE INTO %1$s a USING (%2$s) b ON a.k = b.k AND a.pt = b.pt WHEN MATCHED AND a.k %% 3 = 0"
                    + " THEN DELETE WHEN MATCHED THEN UPDATE SET n = b.n WHEN NOT MATCHED THEN INSERT *",
                "INSERT INTO %1$s SELECT * FROM %1$s WHERE %3$s",
                pick(List.of("TRUNCATE TABLE %1$s", "ANALYZE TABLE %1$s COMPUTE STATISTICS"))));
    if (!subject.hasPast && sides.sharesHistory(t)) {
      statements.add("INSERT INTO other.{db}.%1$s %2$s");
      if (sides.takesWritesByPath) {
        statements.add("SAVE append %1$s %2$s");
      }
    }
    if (CURRENT) {
      statements.add("SAVE_AS_TABLE overwrite %1$s %2$s");
    }
    if (!subject.branches.isEmpty()) {
      statements.add("INSERT INTO `%1$s$branch_" + pick(subject.branches) + "` %2$s");
    }
    String statement = pick(statements).formatted(t, rows, condition());
    if (sides.run(statement).failure() != null && statement.startsWith("INSERT INTO " + t)) {
      // Paimon can wreck a table, and statements that all fail would compare little.
      sides.run("DROP TABLE " + t);
    }
  }

  private void query(Subject subject, FileStoreTable table) throws Exception {
    String t = subject.name;
    List<String> sources = new ArrayList<>(List.of(t, t, t, t));
    if (sides.sharesHistory(t)) {
      String back = t + " " + random.nextInt(4);
      sources.add(t + " VERSION AS OF {snapshot " + back + "}");
      sources.add(t + " TIMESTAMP AS OF timestamp_millis({time " + back + "})");
      sources.add("`" + t + "$ro`");
      sources.add("`" + t + "$audit_log`");
    }
    subject.tags.forEach(tag -> sources.add(t + " VERSION AS OF '" + tag + "'"));
    subject.branches.forEach(branch -> sources.add("`" + t + "$branch_" + branch + "`"));
    String other = pick(subjects).name;
    List<String> statements =
        List.of(
            "SELECT * FROM %1$s",
            "SELECT * FROM %1$s",
            "SELECT * FROM %1$s WHERE %2$s",
            "SELECT %3$s, k FROM %1$s WHERE %2$s",
            "SELECT count(*) FROM %1$s",
            "SELECT pt, count(%3$s), sum(n), min(k) FROM %1$s GROUP BY pt",
            "SELECT k FROM %1$s ORDER BY k DESC LIMIT 3",
            "SELECT count(*) FROM (SELECT * FROM %1$s LIMIT 5)",
            "SELECT k, n FROM %1$s WHERE pt IN (SELECT pt FROM " + other + " WHERE %2$s)",
            "LOAD " + t,
            sides.sharesHistory(t)
                ? "READ %s incremental-between {snapshot %1$s 2},{snapshot %1$s 0}".formatted(t)
                : "READ " + t + " source.split.target-size 1kb",
            pick(List.of("CACHE TABLE ", "UNCACHE TABLE ", "REFRESH TABLE ")) + t,
            pick(List.of("SHOW PARTITIONS ", "DESCRIBE TABLE ")) + t);
    sides.run(
        pick(statements)
            .formatted(pick(sources), condition(), pick(table.rowType().getFieldNames())));
  }

  private void alter(Subject subject, FileStoreTable table) throws Exception {
    List<String> own =
        table.rowType().getFieldNames().stream().filter(name -> name.startsWith("c")).toList();
    String column = own.isEmpty() ? "missing" : pick(own);
    List<String> changes =
        List.of(
            "ADD COLUMN " + newColumn(),
            "DROP COLUMN " + column,
            "RENAME COLUMN " + column + " TO c" + ++columns,
            "ALTER COLUMN " + column + " TYPE " + pick(List.of("BIGINT", "DOUBLE", "STRING")),
            "ALTER COLUMN " + column + " FIRST",
            "SET TBLPROPERTIES ('write-only'='" + random.nextBoolean() + "')",
            "SET TBLPROPERTIES ('file.format'='" + pick(List.of("parquet", "orc")) + "')",
            "UNSET TBLPROPERTIES ('write-only')",
            "DROP PARTITION (pt = '2020-01-01')",
            "RENAME TO renamed");
    String change = pick(changes);
    if (!change.startsWith("RENAME TO")) {
      sides.run("ALTER TABLE " + subject.name + " " + change);
    } else if (!subject.hasPast) {
      sides.run("ALTER TABLE " + subject.name + " RENAME TO {db}.renamed");
      sides.run("ALTER TABLE renamed RENAME TO {db}." + subject.name);
    }
  }

  private String newColumn() {
    return "c" + ++columns + " " + pick(TYPES);
  }

  private String condition() {
    int k = random.nextInt(40);
    return pick(
        List.of(
            "k < " + k,
            "k IN (%d, %d, 7)".formatted(k, k + 1),
            "k % 4 = " + k % 4,
            "pt = '2020-01-0" + (1 + k % 3) + "'",
            "pt > '2020-01-01' AND k >= " + k,
            "n IS NULL OR n > " + k * 20));
  }

  private String rows(FileStoreTable table) {
    return rows(table.rowType().getFields().stream().map(RandomStatements::declaration).toList());
  }

  private static String declaration(DataField field) {
    String type = field.type().copy(true).asSQLString();
    return field.name()
        + " "
        + type.replaceAll("^ROW.*", "STRUCT<a: INT, b: STRING>").replaceAll("^(TIMESTAMP).*", "$1");
  }

  /** A query with one row for each of some keys, whose columns are declared as {@code k INT}. */
  private String rows(List<String> fields) {
    int from = random.nextInt(30);
    int salt = random.nextInt(1000);
    return fields.stream()
        .map(field -> field.split(" ", 2))
        .map(field -> value(field[0], field[1], salt) + " AS " + field[0])
        .collect(
            joining(
                ", ",
                "SELECT ",
                " FROM range(%d, %d, %d, 1)"
                    .formatted(from, from + 1 + random.nextInt(25), 1 + random.nextInt(3))));
  }

  private static String value(String column, String type, int salt) {
    String n = "int(pmod(hash(id, '%s', %d), 1000))".formatted(column, salt);
    if (column.equals("k") || column.equals("pt")) {
      return column.equals("k") ? "int(id)" : "concat('2020-01-0', 1 + %s %% 3)".formatted(n);
    }
    String value =
        switch (type.split("\\W")[0]) {
          case "DOUBLE", "DECIMAL" -> n + " / 4";
          case "BOOLEAN" -> n + " % 2 = 0";
          case "DATE" -> "date_add('1969-01-01', " + n + ")";
          case "TIMESTAMP" -> "timestamp_micros(" + n + " * 86400123457)";
          case "ARRAY" -> "array(" + n + ", NULL)";
          case "STRUCT" -> "named_struct('a', " + n + ", 'b', string(id))";
          default -> n;
        };
    return "CAST(IF(%s %% 7 = 0, NULL, %s) AS %s)".formatted(n, value, type);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
