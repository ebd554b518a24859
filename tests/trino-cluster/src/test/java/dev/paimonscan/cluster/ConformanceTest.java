package dev.paimonscan.cluster;

import static dev.paimonscan.cluster.Cluster.FOLDER;
import static dev.paimonscan.cluster.Cluster.NATIVE;
import static dev.paimonscan.cluster.Cluster.NATIVE_OFF;
import static dev.paimonscan.cluster.Cluster.NO_PUSHDOWN;
import static dev.paimonscan.cluster.Cluster.TRINO;
import static dev.paimonscan.cluster.Cluster.fails;
import static dev.paimonscan.cluster.Cluster.run;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.paimonscan.cluster.Cluster.Result;
import io.trino.testing.QueryFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The reads of the conformance kit, where that lies beside the checkout, as SQL. */
class ConformanceTest {
  private static final Path SUITES =
      Path.of("../../../shared/conformance/suites").toAbsolutePath().normalize();

  /**
   * The cases, by their ids, that are read with the native library, and those read again with
   * Paimon's reader.
   */
  private static final String NATIVELY = System.getProperty("kit.native", ".*");

  private static final String WITH_PAIMON = System.getProperty("kit.paimon", "types_.*");

  /** Most of a short query is waiting. */
  private static final int QUERIES_AT_ONCE = 4;

  @TestFactory
  Stream<DynamicTest> cases() throws Exception {
    assumeTrue(Files.isDirectory(SUITES), "the conformance kit is not here");
    Path database = Files.createDirectories(FOLDER.resolve("warehouse/kit.db"));
    Map<String, Future<?>> checks = new LinkedHashMap<>();
    try (ExecutorService queries = Executors.newFixedThreadPool(QUERIES_AT_ONCE);
        Stream<Path> files = Files.walk(SUITES, 3)) {
      for (Path file : files.filter(path -> path.endsWith("cases.json")).sorted().toList()) {
        for (KitCase read : KitCase.allIn(file)) {
          // Trino has no row kinds.
          if (read.id().matches(NATIVELY) && !read.json().path("row_kind").asBoolean()) {
            Path place = database.resolve("t" + checks.size());
            checks.put(read.id(), queries.submit(() -> check(read, place)));
          }
        }
      }
    }
    return checks.entrySet().stream()
        .map(
            check ->
                DynamicTest.dynamicTest(
                    check.getKey(),
                    () -> {
                      if (check.getValue().state() == Future.State.FAILED) {
                        throw new AssertionError(
                            check.getKey() + ": " + check.getValue().exceptionNow(),
                            check.getValue().exceptionNow());
                      }
                    }));
  }

  private static Void check(KitCase read, Path place) throws IOException {
    String from = read.install(place);
    if (read.json().has("error")) {
      QueryFailedException refusal =
          assertThrows(QueryFailedException.class, () -> TRINO.execute("SELECT * FROM " + from));
      assertTrue(
          refusal.getMessage().matches("(?s).*(Cannot |has no tag|does not exist).*"),
          refusal.getMessage());
      return null;
    }
    KitQuery query = new KitQuery(read, from);
    if (read.id().equals("agg_sum_overflow/only_d")) {
      // It holds 199.98 in a DECIMAL(4, 2).
      fails(NATIVE, query.sql(), "more digits than its type");
      return null;
    }
    Result result = run(NATIVE, query.sql());
    assertEquals(0, result.metric("fallbackSplits"), query.sql());
    // Where Trino's comparisons are not Paimon's, its own filter is the reference.
    List<String> expected =
        query.comparesAsPaimon()
            ? query.expected()
            : query.rows(run(NO_PUSHDOWN, query.unlimited()));
    query.compare(expected, result);
    if (read.id().matches(WITH_PAIMON)
        && read.json().path("expected_from").asText().startsWith("java")) {
      query.compare(expected, run(NATIVE_OFF, query.sql()));
    }
    return null;
  }
}
