package dev.paimonscan.catalogs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.paimonscan.servers.CatalogServer;
import dev.paimonscan.servers.RestServer;
import dev.paimonscan.table.ScanPlan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.function.Executable;
import org.opentest4j.TestAbortedException;

/**
 * Reads that are planned now, while the catalog runs, and that one worker reads after it has
 * stopped. Each becomes a test. No plan may tell of the catalog.
 */
final class Reads {
  private final CatalogServer server;
  private final Pattern traceOfCatalog;
  private final List<Object[]> jobs = new ArrayList<>();
  private final List<DynamicTest> tests = new ArrayList<>();
  private List<List<String>> results;
  private String scenario;

  Reads(CatalogServer server) {
    this.server = server;
    traceOfCatalog =
        Pattern.compile(
            String.join(
                "|",
                "127\\.0\\.0\\.1:" + server.port() + "\\b",
                "thrift:|org\\.apache\\.|dev\\.paimonscan\\.",
                RestServer.TOKEN,
                Warehouse.PASSWORD));
  }

  /** Runs a scenario, unless the property {@code scenarios} is a pattern that its name lacks. */
  void scenario(String name, Executable body) {
    if (Pattern.compile(System.getProperty("scenarios", "")).matcher(name).find()) {
      scenario = name;
      step("", body);
    }
  }

  /** Checks something on the coordinator, now. */
  void check(String name, Executable assertion) {
    step(
        name,
        () -> {
          assertion.execute();
          add(name, () -> {});
        });
  }

  void sameAsPaimon(Query query) {
    step(query.toString(), () -> expect(query, query.paimonRows()));
  }

  /** The same rows as Paimon, or a refusal at planning for the same cause. */
  void sameOutcomeAsPaimon(Query query) {
    try {
      expect(query, query.paimonRows());
    } catch (Exception refusal) {
      Throwable cause = refusal;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      // Where Paimon only trips over a split, any reason will do.
      refused(
          query,
          cause instanceof ClassCastException ? "" : Pattern.quote(cause.getClass().getName()));
    }
  }

  /** The column names, then the rows in sorted order. */
  void expect(Query query, String... lines) {
    expect(query, Arrays.asList(lines));
  }

  void expect(Query query, List<String> lines) {
    onWorker(query, result -> assertEquals(lines, result));
  }

  void onWorker(Query query, Consumer<List<String>> assertion) {
    step(query.toString(), () -> onWorker(query.toString(), query.plan(), assertion));
  }

  void onWorker(String name, ScanPlan plan, Consumer<List<String>> assertion) {
    onWorker(name, plan, plan.storageOptions(), assertion);
  }

  void onWorker(
      String name, ScanPlan plan, Map<String, String> storage, Consumer<List<String>> assertion) {
    String shipped = text(plan) + storage;
    assertFalse(traceOfCatalog.matcher(shipped).find(), shipped);
    int job = jobs.size();
    jobs.add(
        new Object[] {plan.descriptor(), new ArrayList<>(plan.splits()), new TreeMap<>(storage)});
    add(name, () -> assertion.accept(results.get(job)));
  }

  /** Planning fails, with this pattern in the class or message of the failure or of a cause. */
  void refused(Query query, String reason) {
    check(
        query + " is refused",
        () -> assertReason(reason, assertThrows(Exception.class, query::plan)));
  }

  static void assertReason(String reason, Throwable failure) {
    StringBuilder causes = new StringBuilder();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      causes.append(cause).append('\n');
    }
    if (!Pattern.compile(reason).matcher(causes).find()) {
      throw new AssertionError("not refused for '" + reason + "' but for " + causes, failure);
    }
  }

  static Consumer<List<String>> fails(String reason) {
    return result ->
        assertTrue(result.get(0).matches("(?s)" + Worker.FAILED + reason), result.toString());
  }

  /** The descriptor and the splits. */
  static String text(ScanPlan plan) {
    StringBuilder text = new StringBuilder(plan.descriptor());
    plan.splits().forEach(split -> text.append(new String(split, ISO_8859_1)));
    return text.toString();
  }

  List<DynamicTest> stopCatalogAndRead(Path folder) throws Exception {
    server.close();
    results = WorkerProcess.run(jobs, folder);
    return tests;
  }

  /** A failure becomes a test, so that it does not hide those after it. */
  private void step(String name, Executable body) {
    try {
      body.execute();
    } catch (Throwable failure) {
      add(
          name,
          () -> {
            throw failure;
          });
    }
  }

  private void add(String name, Executable test) {
    String title = scenario + ": " + name;
    tests.add(
        dynamicTest(
            title,
            () -> {
              try {
                test.execute();
              } catch (TestAbortedException skipped) {
                throw skipped;
              } catch (Throwable failure) {
                // Maven shows only the number of a dynamic test.
                throw new AssertionError(title + ": " + failure, failure);
              }
            }));
  }
}
