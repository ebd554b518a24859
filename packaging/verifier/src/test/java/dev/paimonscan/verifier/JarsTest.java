package dev.paimonscan.verifier;

import static dev.paimonscan.verifier.DistCopy.LIBRARY;
import static dev.paimonscan.verifier.DistCopy.bytes;
import static dev.paimonscan.verifier.DistCopy.packed;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Breaks the jars, the layout and the versions in each way. */
class JarsTest {
  private static final byte[] JAVA_8_CLASS = {-54, -2, -70, -66, 0, 0, 0, 52};
  private DistCopy dist;

  @BeforeEach
  void copy(@TempDir Path folder) throws IOException {
    dist = new DistCopy(folder);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "org/apache/paimon/fs/FileIO.class",
        "org/apache/hadoop/fs/Path.class",
        "org/apache/hive/jdbc/HiveDriver.class",
        "org/apache/arrow/c/Data.class",
        "dev/paimonscan/shaded/org/apache/arrow/c/Data.class",
        "META-INF/versions/11/org/apache/paimon/fs/FileIO.class",
        "META-INF/services/org.apache.paimon.fs.FileIOLoader",
        "META-INF/services/org.apache.hadoop.fs.FileSystem",
        "META-INF/services/org.apache.flink.core.fs.FileSystemFactory",
        "lib/paimon-s3.jar"
      })
  void aJarHoldsWhatTheHostMayHave(String entry) throws IOException {
    dist.put(dist.jar("table"), entry, JAVA_8_CLASS);
    dist.assertFaults("contents", ": " + entry + "\n");
  }

  /** A search that stops at its first match kills the program that lists so large a jar. */
  @ParameterizedTest
  @ValueSource(ints = {0, 119_999})
  void oneOf120000EntriesIsForbidden(int position) throws IOException {
    String forbidden = "org/apache/hadoop/fs/FileSystem.class";
    CRC32 sum = new CRC32();
    sum.update(JAVA_8_CLASS);
    try (ZipOutputStream zip =
        new ZipOutputStream(
            new BufferedOutputStream(Files.newOutputStream(dist.fresh("jars/large.jar"))))) {
      for (int i = 0; i < 120_000; i++) {
        ZipEntry entry = new ZipEntry(i == position ? forbidden : "a/C" + i + ".class");
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(JAVA_8_CLASS.length);
        entry.setCrc(sum.getValue());
        zip.putNextEntry(entry);
        zip.write(JAVA_8_CLASS);
      }
    }
    dist.assertFaults("contents", "classes: " + forbidden + "\n");
  }

  @Test
  void theFacadeHasBytecodeOfJava9() throws IOException {
    byte[] scan = dist.entry(dist.core, "dev/paimonscan/Scan.class");
    scan[7]++;
    dist.put(dist.core, "dev/paimonscan/Scan.class", scan);
    dist.assertFaults("contents", "newer than Java 8: dev/paimonscan/Scan.class");
  }

  @Test
  void aJarIsTruncatedOrHasNoClass() throws IOException {
    dist.write(dist.jar("arrow"), bytes("PK"));
    dist.put("jars/z.jar", "README", bytes(""));
    dist.assertFaults("contents", "cannot be checked", "holds no class");
  }

  @Test
  void filesAreMissing() throws IOException {
    dist.delete("bin/paimon-scan");
    dist.write("THIRD-PARTY-LICENSES.txt", bytes(""));
    dist.delete(LIBRARY + "." + dist.version);
    dist.delete(dist.jar("table"));
    dist.put(dist.core, packed(Dist.HOST, Dist.SHIM), null);
    dist.assertFaults(
        "layout", "bin/paimon-scan", "LICENSES", LIBRARY, dist.jar("table"), Dist.SHIM);
  }

  @Test
  void eachCopyOfTheVersionDisagrees() throws IOException {
    String other = dist.version.replaceAll("\\d", "9");
    for (String file : List.of(Dist.HEADER, Versions.PKG_CONFIG, Versions.CMAKE)) {
      dist.replace(file, dist.version, other);
    }
    dist.write("bin/paimon-scan", bytes("#!/bin/sh\necho paimon-scan " + other));
    String loader = "dev/paimonscan/internal/Library.class";
    dist.put(
        dist.core, loader, DistCopy.replace(dist.entry(dist.core, loader), dist.version, other));
    String pom = "META-INF/maven/dev.paimonscan/paimon-scan-table/pom.properties";
    dist.put(dist.jar("table"), pom, bytes("version=" + other));
    dist.put("engines/engine.jar", "README", bytes(""));
    String wrong = ": has version " + other;
    dist.assertFaults(
        "versions",
        Dist.HEADER + wrong,
        Versions.PKG_CONFIG + wrong,
        Versions.CMAKE + wrong,
        "bin/paimon-scan" + wrong,
        "Library" + wrong,
        pom + wrong,
        "engine.jar: records no version");
  }
}
