package dev.paimonscan.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.Descriptor;
import dev.paimonscan.tests.WrittenTable.Kind;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link BusyHost} in a JVM whose own memory and threads are fixed, so that ours show. */
class EnduranceTest {
  private static final int SCANS = Integer.getInteger("endurance.scans", 2000);
  private static final String FLAGS =
      "-Xcheck:jni -Xms32m -Xmx32m -XX:+AlwaysPreTouch -XX:+UseSerialGC -XX:TieredStopAtLevel=1"
          + " -XX:CICompilerCount=1";

  @Test
  void scansThatEndInEveryWayLeaveNothingAndTheJvmExitsWithOneOpen(@TempDir Path folder)
      throws Exception {
    WrittenTable table = WrittenTable.local(folder, Kind.PRIMARY_KEY, "parquet", 40);
    String query = "\"columns\":[\"id\",\"name\"],\"output\":{\"strings\":\"binary\"}";
    Files.write(folder.resolve("descriptor.json"), table.json(query).getBytes(UTF_8));
    Files.write(folder.resolve("sound.split"), table.splits.get(0));
    Files.write(folder.resolve("lost.split"), table.splits.get(1));
    Files.delete(Paths.get(table.dataFiles.get(table.dataFiles.size() - 1)));
    Object partition = ((List<?>) table.rows.get(0)).get(1);
    long rows = table.rows.stream().filter(row -> ((List<?>) row).contains(partition)).count();

    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    Collections.addAll(command, FLAGS.split(" "));
    command.add("-Dpaimonscan.library=" + System.getProperty("paimonscan.library", ""));
    String classes = origin(BusyHost.class) + File.pathSeparator + origin(Descriptor.class);
    Collections.addAll(command, "-cp", classes, BusyHost.class.getName());
    Collections.addAll(command, folder.toString(), "" + rows, "" + SCANS);
    Path output = folder.resolve("output");
    ProcessBuilder builder = new ProcessBuilder(command).redirectOutput(output.toFile());
    Process host = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try {
      assertTrue(host.waitFor(30, TimeUnit.MINUTES), "the JVM did not exit");
    } finally {
      host.destroyForcibly();
    }
    // Warnings of -Xcheck:jni would be further lines.
    List<String> lines = Files.readAllLines(output);
    lines.forEach(System.out::println);
    assertEquals(0, host.exitValue());
    assertEquals(10, lines.size());
    String[] warm = lines.get(2).split(" ", 3);
    String[] last = lines.get(9).split(" ", 3);
    assertEquals(warm[2], last[2]);
    assertTrue(last[2].endsWith("handles 1 reserved 0 charged 0"), last[2]);
    assertTrue(Long.parseLong(last[1]) - Long.parseLong(warm[1]) < 8 << 10, "memory grew");
  }

  private static String origin(Class<?> type) throws Exception {
    return Paths.get(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }
}
