package dev.paimonscan.tools;

import dev.paimonscan.Scan;
import dev.paimonscan.arrow.ScanArrowReader;
import dev.paimonscan.table.ScanPlan;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.table.Table;

/**
 * The coordinator's half of {@code sample}: it plans a table and hands the plan to a {@link
 * Worker}.
 */
final class Sample {
  /** The names of Arrow's jars and of those that it needs. */
  private static final String ARROW_JARS =
      "(arrow|flatbuffers|jackson|commons-codec|slf4j)-.*\\.jar";

  private Sample() {}

  static int run(Arguments arguments, PrintStream out) throws Exception {
    if (arguments.table == null) {
      File warehouse = Files.createTempDirectory("paimon-scan-sample-").toFile();
      arguments.table = SampleTable.write(warehouse).getPath();
      out.println("Paimon Java wrote " + arguments.table + ": " + SampleTable.STORY + ".");
    }
    return arguments.withTable(table -> read(table, arguments.rows, out));
  }

  private static int read(Table table, int rows, PrintStream out) throws Exception {
    ScanPlan plan = ScanPlan.of(table);
    // These Arrow types hold any year and any map key.
    Map<String, String> output = new HashMap<>();
    output.put("timestamps", "micros");
    output.put("maps", "list");
    String descriptor = plan.descriptor(output);
    out.printf(
        "Planned %,d split(s), with a descriptor of %,d characters.%n",
        plan.splits().size(), descriptor.length());

    Process worker = new ProcessBuilder(workerCommand(rows)).redirectErrorStream(true).start();
    try {
      // Through a pipe, since storage options hold secrets that no file or command line should.
      try {
        Worker.send(worker.getOutputStream(), descriptor, plan.splits(), plan.storageOptions());
      } catch (IOException workerEnded) {
        out.println("The worker ended before it had read the plan.");
      }
      new BufferedReader(new InputStreamReader(worker.getInputStream(), StandardCharsets.UTF_8))
          .lines()
          .forEach(out::println);
      return worker.waitFor() == 0 ? 0 : 1;
    } finally {
      worker.destroy();
    }
  }

  private static List<String> workerCommand(int rows) throws URISyntaxException {
    Set<String> classPath = new LinkedHashSet<>();
    for (Class<?> own : new Class<?>[] {Worker.class, Scan.class, ScanArrowReader.class}) {
      classPath.add(
          Paths.get(own.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
    }
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (new File(entry).getName().matches(ARROW_JARS)) {
        classPath.add(entry);
      }
    }
    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    if (!System.getProperty("java.specification.version").startsWith("1.")) {
      command.add("--add-opens=java.base/java.nio=ALL-UNNAMED");
    }
    for (String key : System.getProperties().stringPropertyNames()) {
      if (key.startsWith("paimonscan.") || key.equals("java.io.tmpdir")) {
        command.add("-D" + key + "=" + System.getProperty(key));
      }
    }
    command.add("-cp");
    command.add(String.join(File.pathSeparator, classPath));
    command.add(Worker.class.getName());
    command.add(Integer.toString(rows));
    return command;
  }
}
