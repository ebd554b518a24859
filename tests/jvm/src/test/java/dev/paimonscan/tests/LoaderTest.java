package dev.paimonscan.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.Descriptor;
import dev.paimonscan.tests.WrittenTable.Kind;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loading, each time in a fresh JVM that has only the core and runs {@link PluginHost}. */
class LoaderTest {
  private static final List<String> ONE_LIBRARY =
      Arrays.asList("handles [8]", "failures Invalid", "libraries 1", "loaders left 0", "later 9");

  @TempDir static Path folder;

  @BeforeAll
  static void write() throws Exception {
    String json = WrittenTable.local(folder, Kind.APPEND, "avro", 1).json();
    Files.write(folder.resolve("descriptor.json"), json.getBytes(UTF_8));
  }

  @Test
  void racingClassloadersShareOneLibraryAndLeaveNoFile() throws Exception {
    Path scratch = Files.createDirectory(folder.resolve("scratch"));
    assertEquals(ONE_LIBRARY, host("-Dpaimonscan.tmpdir=" + scratch));
    assertEquals(0, scratch.toFile().list().length);
  }

  @Test
  void anInstalledLibraryIsSharedToo() throws Exception {
    String arch = System.getProperty("os.arch").replace("amd64", "x86_64");
    Path installed = folder.resolve("installed.so");
    try (InputStream library =
        Descriptor.class.getResourceAsStream("natives/linux-" + arch + "/libpaimon_scan.so")) {
      Files.copy(library, installed);
    }
    assertEquals(ONE_LIBRARY, host("-Dpaimonscan.library=" + installed));
  }

  @Test
  void everyCallReportsWhyTheLibraryDidNotLoad() throws Exception {
    List<String> lines = host("-Dpaimonscan.library=" + folder.resolve("absent.so"));
    assertEquals(2, lines.size(), lines::toString);
    assertTrue(lines.get(0).matches(".*ScanException.Unavailable.*absent.so.*"), lines::toString);
    assertEquals(lines.get(0), lines.get(1));
  }

  private static List<String> host(String flag) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    Collections.addAll(command, "-Xcheck:jni", "-XX:TieredStopAtLevel=1", flag);
    Collections.addAll(command, "-cp", origin(PluginHost.class), PluginHost.class.getName());
    Collections.addAll(
        command, origin(Descriptor.class), folder.resolve("descriptor.json").toString());
    Path output = folder.resolve("output");
    ProcessBuilder process = new ProcessBuilder(command).redirectOutput(output.toFile());
    assertEquals(0, process.redirectError(ProcessBuilder.Redirect.INHERIT).start().waitFor());
    return Files.readAllLines(output);
  }

  private static String origin(Class<?> type) throws Exception {
    return Paths.get(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }
}
