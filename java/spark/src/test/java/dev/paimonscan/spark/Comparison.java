package dev.paimonscan.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.replace.Tables;
import dev.paimonscan.spark.Side.Answer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.paimon.table.FileStoreTable;
import org.apache.spark.sql.SparkSession;

/**
 * Runs each statement through Paimon's catalog, through ours, and through Paimon's with our
 * extension, all with their caches on. Answers, failures and what storage holds must agree.
 *
 * <p>We promise better in two cases. A replace has other snapshots than Paimon's, so history is
 * compared from there on, and if it fails, our table must be unchanged. And a table for which we
 * store {@code force-lookup} has more compactions, so only its rows are compared.
 */
final class Comparison implements AutoCloseable {
  private static final AtomicInteger DATABASES = new AtomicInteger(100);
  private static final Pattern REPLACE = Pattern.compile("(?:CREATE OR )?REPLACE TABLE (\\w+) .*");
  private static final Pattern READ =
      Pattern.compile("(SELECT|SHOW|DESCRIBE|LOAD|READ|SET|RESET) .*");

  private final List<Side> sides = new ArrayList<>();
  private final Side stock;
  private final Side ours;
  private final Tables storage;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<String> log = new ArrayList<>();
  private int failures;

  /** A REST server does not learn of a commit by path, and the table then takes no other. */
  final boolean takesWritesByPath;

  /** Each session also has {@code other}, a catalog of Paimon's that stands for another job. */
  Comparison(Map<String, String> options, boolean generic, Path folder) throws Exception {
    storage = new Tables(options);
    takesWritesByPath = !"rest".equals(options.get("metastore"));
    Class<?> paimons =
        generic
            ? org.apache.paimon.spark.SparkGenericCatalog.class
            : org.apache.paimon.spark.SparkCatalog.class;
    Class<?> own = generic ? SparkGenericCatalog.class : SparkCatalog.class;
    String catalog = generic ? "spark_catalog" : "paimon";
    Map<String, String> uncached = new HashMap<>(options);
    uncached.put("cache-enabled", "false");
    for (String name : List.of("Paimon", "our catalog", "our extension")) {
      SparkSession spark =
          Sessions.fresh(name.equals("our extension"), generic ? options.get("uri") : null);
      Sessions.addCatalog(spark, catalog, name.equals("our catalog") ? own : paimons, options);
      Sessions.addCatalog(spark, "other", org.apache.paimon.spark.SparkCatalog.class, uncached);
      spark.sql("USE " + catalog);
      sides.add(new Side(name, "side" + DATABASES.incrementAndGet(), spark, storage.stock, folder));
    }
    stock = sides.get(0);
    ours = sides.get(1);
    run("CREATE DATABASE {db}");
    run("USE {db}");
  }

  /** The table on Paimon's side, or {@code null}. */
  FileStoreTable table(String name) {
    return stock.table(name);
  }

  /** Whether the snapshots of the table correspond, but for those of its past. */
  boolean sharesHistory(String table) {
    return stock.table(table) == null
        || stock.table(table).options().containsKey("force-lookup")
            == ours.table(table).options().containsKey("force-lookup");
  }

  /** From now on, statements reach and comparisons see only the table's later history. */
  void forgetHistory(String table) throws Exception {
    for (Side side : sides) {
      side.pasts.put(table, StoredTable.Past.of(side.table(table)));
    }
  }

  /** Returns Paimon's answer. */
  Answer run(String statement) throws Exception {
    log.add(statement);
    try {
      Answer answer = compare(statement);
      failures += answer.failure() == null ? 0 : 1;
      System.out.println(
          "STMT "
              + statement.substring(0, Math.min(90, statement.length()))
              + " => "
              + answer.reason()); // TMP
      return answer;
    } catch (AssertionError difference) {
      throw new AssertionError(
          difference.getMessage() + "\nafter these statements:\n" + String.join("\n", log),
          difference.getCause());
    }
  }

  /** Compares every table, and checks that the sides were read by the readers that they name. */
  void finish() throws Exception {
    compareStorage(stock.tables());
    String summary = log.size() + " statements, of which " + failures + " failed in Paimon too";
    System.out.println(summary);
    assertTrue(failures < log.size() / 2, summary);
    for (Side side : sides) {
      assertEquals(
          side != stock && !Connector.RELEASE.equals("V0_9"), side.nativeSplits > 0, side.name);
    }
  }

  private Answer compare(String statement) throws Exception {
    Matcher replace = REPLACE.matcher(statement);
    String replaced =
        replace.matches() && table(replace.group(1)) != null ? replace.group(1) : null;
    StoredTable before = replaced == null ? null : ours.stored(replaced);
    List<Answer> answers = onEachSide(side -> side.run(statement));
    Answer expected = answers.get(0);
    if (replaced != null && (expected.failure() != null || answers.get(1).failure() != null)) {
      checkFailedReplace(replaced, before, answers);
      return expected;
    }
    if (replaced != null) {
      forgetHistory(replaced);
    }
    List<String> tables = stock.tables();
    List<String> named =
        tables.stream().filter(name -> statement.matches(".*\\b" + name + "\\b.*")).toList();
    boolean tellsOfOtherHistory =
        statement.startsWith("CALL")
            && named.stream()
                .anyMatch(name -> stock.pasts.containsKey(name) || !sharesHistory(name));
    for (int i = 1; i < sides.size(); i++) {
      assertSameEnding(sides.get(i), expected, answers.get(i));
      if (!(tellsOfOtherHistory && sides.get(i) == ours)) {
        assertEquals(expected.rows(), answers.get(i).rows(), "the rows of " + sides.get(i).name);
      }
    }
    if (!READ.matcher(statement).matches()) {
      sides.forEach(side -> side.pasts.keySet().retainAll(tables));
      compareStorage(named.isEmpty() && statement.startsWith("CALL") ? tables : named);
    }
    return expected;
  }

  private static void assertSameEnding(Side side, Answer expected, Answer answer) {
    if (!String.valueOf(expected.reason()).equals(String.valueOf(answer.reason()))) {
      throw new AssertionError(
          "Paimon failed with %s, and %s with %s"
              .formatted(expected.reason(), side.name, answer.reason()),
          answer.failure() != null ? answer.failure() : expected.failure());
    }
  }

  /** Paimon may have emptied or dropped the table, so it goes on every side. */
  private void checkFailedReplace(String table, StoredTable before, List<Answer> answers)
      throws Exception {
    assertSameEnding(sides.get(2), answers.get(0), answers.get(2));
    Throwable failure = answers.get(1).failure();
    if (failure != null) {
      assertTrue(
          answers.get(0).failure() != null || failure.toString().contains("Cannot replace"),
          failure::toString);
      StoredTable after = ours.stored(table);
      assertEquals(before.contents, after.contents, "after a failed replace");
      assertEquals(before.history, after.history, "after a failed replace");
    }
    compare("DROP TABLE IF EXISTS " + table);
  }

  private void compareStorage(List<String> tables) throws Exception {
    List<List<String>> names = onEachSide(Side::tables);
    names.forEach(each -> assertEquals(names.get(0), each, "the tables"));
    for (String table : tables) {
      List<StoredTable> stored = onEachSide(side -> side.stored(table));
      for (int i = 1; i < sides.size(); i++) {
        String whose = " of " + table + " through " + sides.get(i).name;
        assertSameLines(stored.get(0).contents, stored.get(i).contents, "the contents" + whose);
        if (sides.get(i) != ours || sharesHistory(table)) {
          assertSameLines(stored.get(0).history, stored.get(i).history, "the history" + whose);
        }
      }
      assertEquals(
          stored.get(0).safeguards, stored.get(2).safeguards, "the extension stored options");
    }
  }

  private static void assertSameLines(List<String> expected, List<String> got, String what) {
    assertEquals(
        expected.stream().filter(line -> !got.contains(line)).toList(),
        got.stream().filter(line -> !expected.contains(line)).toList(),
        what);
  }

  private interface Work<T> {
    T on(Side side) throws Exception;
  }

  private <T> List<T> onEachSide(Work<T> work) throws InterruptedException, ExecutionException {
    List<Future<T>> running = sides.stream().map(s -> threads.submit(() -> work.on(s))).toList();
    List<T> results = new ArrayList<>();
    for (Future<T> each : running) {
      results.add(each.get());
    }
    return results;
  }

  @Override
  @SuppressWarnings("try") // Paimon's catalogs say that closing may be interrupted.
  public void close() throws Exception {
    threads.shutdown();
    storage.close();
  }
}
