package dev.paimonscan.tests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.paimonscan.Descriptor;
import dev.paimonscan.internal.Library;
import dev.paimonscan.internal.Native;
import dev.paimonscan.tests.WrittenTable.Kind;
import java.io.File;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.SplitSerializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loading, each time in a fresh JVM that has only the core and runs a small host. */
class LoaderTest {
  private static final List<String> ONE_LIBRARY =
      Arrays.asList(
          "handles [16]",
          "failures Invalid",
          "libraries 1",
          "nested [own 17, parent's 18, parent's 19]",
          "loaders left 0",
          "later 20");

  @TempDir static Path folder;
  private static Path installed;

  @BeforeAll
  static void write() throws Exception {
    WrittenTable table = WrittenTable.local(folder, Kind.APPEND, "avro", 100);
    Files.write(folder.resolve("descriptor.json"), table.json().getBytes(UTF_8));
    Files.write(folder.resolve("local-split"), table.splits.get(0));
    DataSplit local = (DataSplit) table.table.newReadBuilder().newScan().plan().splits().get(0);
    DataSplit remote =
        DataSplit.builder()
            .withPartition(local.partition())
            .withBucket(local.bucket())
            .withBucketPath("s3://bucket/table")
            .withDataFiles(local.dataFiles())
            .build();
    Files.write(folder.resolve("remote-split"), SplitSerializer.serialize(remote));

    String arch = System.getProperty("os.arch").replace("amd64", "x86_64");
    installed = folder.resolve("installed.so");
    try (InputStream library =
        Descriptor.class.getResourceAsStream("natives/linux-" + arch + "/libpaimon_scan.so")) {
      Files.copy(library, installed);
    }
  }

  @Test
  void classloadersOfEveryKindShareOneLibraryAndLeaveNoFile() throws Exception {
    Path scratch = Files.createDirectory(folder.resolve("scratch"));
    assertEquals(ONE_LIBRARY, run(plugins("-Dpaimonscan.tmpdir=" + scratch)));
    assertEquals(0, scratch.toFile().list().length);
  }

  @Test
  void anInstalledLibraryIsSharedToo() throws Exception {
    assertEquals(ONE_LIBRARY, run(plugins("-Dpaimonscan.library=" + installed)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"return", "exit"})
  void aJvmEndsWithScansOpen(String how) throws Exception {
    String classPath = origin(LeavingHost.class) + File.pathSeparator + origin(Descriptor.class);
    List<String> command = java("-cp", classPath, LeavingHost.class.getName(), "" + folder, how);
    assertEquals(Collections.singletonList("leaving with 3 handles"), run(command));
  }

  @Test
  void aPlatformWithNoBuildIsToldToMakeOne() throws Exception {
    assertSays(
        plugins("-Dos.arch=m68k"),
        "no build for linux-m68k.*packaging/build.*-Dpaimonscan.library=");
  }

  @Test
  void aFolderThatCannotBeWrittenIsNamed() throws Exception {
    String absent = "-Djava.io.tmpdir=" + folder.resolve("absent");
    assertSays(plugins(absent), "copied to the folder .*absent.*-Dpaimonscan.tmpdir=");
    // An installed library spares only the first classloader that folder.
    assertSays(
        plugins(absent, "-Dpaimonscan.library=" + installed),
        "another classloader.*absent.*-Dpaimonscan.tmpdir=");
  }

  @Test
  void aNoexecFolderIsNamed() throws Exception {
    String noexec = Files.createDirectory(folder.resolve("mount")).toString();
    // The mount is private to the host's process.
    String script = "mount -t tmpfs -o noexec none \"$0\" && \"$@\"";
    List<String> command =
        new ArrayList<>(Arrays.asList("env", "unshare", "-rm", "sh", "-c", script, noexec));
    assumeTrue(
        new ProcessBuilder(command).start().waitFor() == 0, "this system allows no private mount");
    command.addAll(plugins("-Djava.io.tmpdir=" + noexec));
    assertSays(command, "mount is mounted noexec.*-Dpaimonscan.tmpdir=");
  }

  @Test
  void aWrongInstalledLibraryIsNamedWithTheRightOne() throws Exception {
    Library.load();
    Method getter = Native.class.getDeclaredMethod("version");
    getter.setAccessible(true);
    String version = (String) getter.invoke(null);
    String otherVersion = "x" + version.substring(1);
    String bytes = new String(Files.readAllBytes(installed), ISO_8859_1);
    Path other = folder.resolve("other.so");
    Files.write(other, bytes.replace(version, otherVersion).getBytes(ISO_8859_1));

    String remedy = ".*Name the libpaimon_scan.so of version " + version;
    assertSays(
        plugins("-Dpaimonscan.library=" + other),
        "other.so, which is (version " + otherVersion + "|not version " + version + ")" + remedy);
    assertSays(
        plugins("-Dpaimonscan.library=" + folder.resolve("absent.so")),
        "absent.so, which does not load" + remedy);
  }

  /** The first call and the next one say the same. */
  private static void assertSays(List<String> command, String pattern) throws Exception {
    List<String> lines = run(command);
    assertEquals(2, lines.size(), lines::toString);
    assertTrue(
        lines.get(0).matches(".*ScanException.Unavailable.*" + pattern + ".*"), lines::toString);
    assertEquals(lines.get(0), lines.get(1));
  }

  private static List<String> plugins(String... flags) throws Exception {
    List<String> command = java(flags);
    Collections.addAll(command, "-cp", origin(PluginHost.class), PluginHost.class.getName());
    Collections.addAll(
        command, origin(Descriptor.class), folder.resolve("descriptor.json").toString());
    return command;
  }

  private static List<String> java(String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    Collections.addAll(command, "-Xcheck:jni", "-XX:TieredStopAtLevel=1");
    Collections.addAll(command, arguments);
    return command;
  }

  private static List<String> run(List<String> command) throws Exception {
    Path output = folder.resolve("output");
    ProcessBuilder builder = new ProcessBuilder(command).redirectOutput(output.toFile());
    Process process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try {
      assertTrue(process.waitFor(10, TimeUnit.MINUTES), "the JVM did not end");
    } finally {
      process.destroyForcibly();
    }
    assertEquals(0, process.exitValue());
    return Files.readAllLines(output);
  }

  private static String origin(Class<?> type) throws Exception {
    return Paths.get(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }
}
