package dev.paimonscan.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.compat.Release;
import dev.paimonscan.servers.CatalogServer;
import dev.paimonscan.servers.HiveMetastore;
import dev.paimonscan.servers.RestServer;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares our catalogs and our extension with Paimon, statement by statement. docs/spark.md has
 * the command for a long run.
 *
 * <p>The scripts are in the resources' {@code statements/CATALOG}. A statement goes on in indented
 * lines. It must succeed in Paimon, unless it begins with {@code FAILS}. One that begins with a
 * release in brackets is for that connector alone, and {@code [2]} stands for 2.0 and 2.1.
 */
class StatementsTest {
  private static final Map<String, CatalogServer> SERVERS = new HashMap<>();

  /** The reference REST server, which is of an older release, has no such requests. */
  private static final String UNSERVED = "\\w+_(permission|polic)\\w*";

  @TempDir static Path folder;

  @AfterAll
  static void stop() throws Exception {
    for (CatalogServer server : SERVERS.values()) {
      server.close();
    }
  }

  static List<String> scripts() throws IOException, URISyntaxException {
    try (Stream<Path> files = Files.walk(root())) {
      return files
          .filter(Files::isRegularFile)
          .map(file -> file.getParent().getFileName() + "/" + file.getFileName())
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void script(String name) throws Exception {
    try (Comparison sides = open(name.split("/")[0])) {
      for (String line : statements(name)) {
        Side.Answer answer = sides.run(line.replaceFirst("^FAILS ", ""));
        if (line.startsWith("FAILS ") != (answer.failure() != null)) {
          throw new AssertionError("Paimon answered " + line + " with " + answer, answer.failure());
        }
      }
      sides.finish();
    }
  }

  static Stream<Arguments> sequences() {
    String[] catalogs = System.getProperty("statements.catalogs", "filesystem").split(",");
    long first = Long.getLong("statements.seed", 1);
    return LongStream.range(first, first + Integer.getInteger("statements.sequences", 1))
        .mapToObj(seed -> Arguments.of(seed, catalogs[(int) (seed % catalogs.length)]));
  }

  @ParameterizedTest(name = "seed {0} on {1}")
  @MethodSource("sequences")
  void randomSequence(long seed, String catalog) throws Exception {
    try (Comparison sides = open(catalog)) {
      RandomStatements statements = new RandomStatements(seed, sides);
      for (int step = Integer.getInteger("statements.steps", 40); step > 0; step--) {
        statements.step();
      }
      sides.finish();
    }
  }

  @Test
  void everyProcedureSucceedsInAScriptAndIsInTheRandomSequences() throws Exception {
    List<String> statements = new ArrayList<>();
    for (String script : scripts()) {
      statements.addAll(statements(script));
    }
    Set<String> uncalled = RandomCalls.shipped();
    assertTrue(uncalled.contains("rollback"));
    uncalled.removeIf(
        name -> {
          String call = (name.matches(UNSERVED) ? "(FAILS )?" : "") + "CALL sys." + name + "\\(.*";
          return statements.stream().anyMatch(statement -> statement.matches(call))
              && RandomCalls.FORMS.stream().map(RandomCalls::procedure).anyMatch(name::equals);
        });
    assertEquals(Set.of(), uncalled);
  }

  private static List<String> statements(String script) throws IOException, URISyntaxException {
    String own = Release.valueOf(Connector.RELEASE).number;
    String marks = own.equals("0.9") ? own : "2|" + own;
    return Files.readString(root().resolve(script))
        .replaceAll("\n +", " ")
        .lines()
        .map(line -> line.replaceFirst("^\\[(" + marks + ")] ", ""))
        .filter(line -> line.matches("[A-Z].*"))
        .toList();
  }

  private static Path root() throws URISyntaxException {
    return Path.of(StatementsTest.class.getResource("/statements").toURI());
  }

  /** The catalog is {@code filesystem}, {@code hive}, {@code generic} (on Hive) or {@code rest}. */
  private static Comparison open(String catalog) throws Exception {
    if (catalog.equals("filesystem")) {
      return new Comparison(Map.of("warehouse", "file:" + folder.resolve(catalog)), false, folder);
    }
    String kind = catalog.equals("generic") ? "hive" : catalog;
    if (!SERVERS.containsKey(kind)) {
      Path own = Files.createDirectory(folder.resolve(kind));
      SERVERS.put(
          kind,
          switch (kind) {
            case "hive" -> new HiveMetastore(own);
            case "rest" -> new RestServer(own);
            default -> throw new IllegalArgumentException("there is no catalog " + catalog);
          });
    }
    Map<String, String> options = new HashMap<>(SERVERS.get(kind).catalogOptions());
    // With its default of two, listings at once deadlock in Paimon 0.9's pool of Hive clients.
    options.put("client-pool-size", "8");
    return new Comparison(options, catalog.equals("generic"), folder);
  }
}
