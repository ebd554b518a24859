package dev.paimonscan.flink;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shipped jar and Paimon's as user code, on a cluster that has neither. */
class PackagedJarIT {
  @Test
  void twoJobsWithTheirOwnClassLoadersBothReadNatively(@TempDir Path folder) throws Exception {
    List<String> command = new ArrayList<>();
    List<String> installed = new ArrayList<>();
    List<String> user =
        new ArrayList<>(Collections.singletonList(System.getProperty("engine.jar")));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (entry.matches(".*/paimon-flink-[^/]*\\.jar")) {
        user.add(entry);
      } else if (entry.endsWith(".jar") && !entry.matches(".*/paimon-[^/]*")) {
        installed.add(entry);
      }
    }
    installed.add(
        Paths.get(getClass().getProtectionDomain().getCodeSource().getLocation().toURI())
            .toString());
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    Collections.addAll(command, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp");
    Collections.addAll(command, String.join(File.pathSeparator, installed), Client.class.getName());
    command.add(folder.resolve("warehouse").toString());
    command.addAll(user);
    File output = folder.resolve("output").toFile();
    Process client =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output).start();
    try {
      assertTrue(client.waitFor(5, TimeUnit.MINUTES));
    } finally {
      client.destroyForcibly();
    }
    String printed = new String(Files.readAllBytes(output.toPath()), StandardCharsets.UTF_8);
    assertTrue(printed.contains("job 1: [+I[1, 1]], 1 native"), printed);
    assertTrue(printed.contains("job 2: [+I[1, 2]], 1 native"), printed);
  }

  /** Its arguments are the warehouse and the jars. */
  static final class Client {
    private Client() {}

    public static void main(String[] arguments) {
      try {
        assertThrows(ClassNotFoundException.class, () -> Class.forName("dev.paimonscan.Scan"));
        Cluster.settings();
        run(1, arguments);
        run(2, arguments);
      } catch (Exception | AssertionError failure) {
        failure.printStackTrace();
      }
      System.exit(0);
    }

    private static void run(int job, String[] arguments) throws Exception {
      URL[] jars = {
        Paths.get(arguments[1]).toUri().toURL(), Paths.get(arguments[2]).toUri().toURL()
      };
      Thread.currentThread()
          .setContextClassLoader(new URLClassLoader(jars, Client.class.getClassLoader()));
      Session session =
          Session.batch(
              Session.OURS, Paths.get(arguments[0]), "pipeline.jars=" + jars[0] + ";" + jars[1]);
      session.run(
          "CREATE TABLE IF NOT EXISTS t (k INT, v INT) WITH ('primary-key'='k', 'bucket'='1')",
          "INSERT INTO t VALUES (1, " + job + ")");
      List<String> rows = session.rows("SELECT * FROM t");
      System.out.printf(
          "job %d: %s, %d native%n", job, rows, Metrics.scanned(session.last, "rows"));
    }
  }
}
