package dev.paimonscan.catalogs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.Descriptor;
import dev.paimonscan.arrow.ScanArrowReader;
import java.io.File;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs {@link Worker} in a JVM that has the facade, Arrow and what Arrow needs. */
final class WorkerProcess {
  private static final String ARROW_JARS =
      "(arrow|flatbuffers|eclipse-collections|commons-codec|slf4j-(api|nop)"
          + "|jackson-(core|annotations|databind|datatype-jsr310))-(?!asl).*\\.jar";

  private WorkerProcess() {}

  @SuppressWarnings("unchecked")
  static List<List<String>> run(List<Object[]> jobs, Path folder) throws Exception {
    Path input = folder.resolve("jobs");
    Path output = folder.resolve("results");
    Path log = folder.resolve("worker.log");
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(input))) {
      out.writeObject(jobs);
    }
    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    for (String flag : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      if (flag.matches("(-XX:|--add-opens=|-Duser\\.timezone).*")) {
        command.add(flag);
      }
    }
    if (System.getProperty("paimonscan.library") != null) {
      command.add("-Dpaimonscan.library=" + System.getProperty("paimonscan.library"));
    }
    command.add("-cp");
    command.add(classPath(folder.resolve("worker")));
    command.add(Worker.class.getName());
    command.add(input.toString());
    command.add(output.toString());
    Process process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertTrue(process.waitFor(20, TimeUnit.MINUTES), "the worker hangs");
    } finally {
      process.destroyForcibly();
    }
    assertEquals(0, process.exitValue(), new String(Files.readAllBytes(log), UTF_8));
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(output))) {
      return (List<List<String>>) in.readObject();
    }
  }

  private static String classPath(Path classes) throws Exception {
    String name = Worker.class.getName().replace('.', '/') + ".class";
    Files.createDirectories(classes.resolve(name).getParent());
    try (InputStream in = Worker.class.getResourceAsStream("/" + name)) {
      Files.copy(in, classes.resolve(name));
    }
    List<String> entries = new ArrayList<>();
    entries.add(classes.toString());
    for (Class<?> facade : new Class<?>[] {Descriptor.class, ScanArrowReader.class}) {
      entries.add(
          Paths.get(facade.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
    }
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (new File(entry).getName().matches(ARROW_JARS)) {
        entries.add(entry);
      }
    }
    return String.join(File.pathSeparator, entries);
  }
}
