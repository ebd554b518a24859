package dev.paimonscan.verifier;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The jars in jars/ run on Java 8, and hold nothing that the host may have a copy of. */
final class Contents {
  private static final int JAVA_8 = 52;

  /** At any depth, which takes in relocated and multi-release copies. */
  private static final String FOREIGN_CLASS =
      "(.*/)?org/apache/(paimon|hadoop|hive|arrow)/.*\\.class";

  private static final String STORAGE_SERVICE =
      Jar.SERVICES + "(org\\.apache\\.(paimon|hadoop)\\..*|.*(FileIO|FileSystem).*)";

  private Contents() {}

  static void check(Dist dist, Faults faults) throws IOException {
    List<Path> jars = dist.files("jars", ".jar");
    if (jars.isEmpty()) {
      faults.add("jars", "holds no jar", Faults.REBUILD);
    }
    for (Path file : jars) {
      faults.attempt(dist.name(file), () -> check(dist.name(file), file, faults));
    }
  }

  private static void check(String name, Path file, Faults faults) throws IOException {
    try (Jar jar = new Jar(file)) {
      faults.addNames(
          name,
          "holds Paimon, Hadoop, Hive or Arrow classes",
          jar.names(FOREIGN_CLASS),
          "give that dependency the scope \"provided\": a second copy splits interfaces from their providers");
      faults.addNames(
          name,
          "holds storage service files",
          jar.names(STORAGE_SERVICE),
          "remove them: a storage plug-in belongs in the classloader of its interface");
      faults.addNames(
          name,
          "holds other jars",
          jar.names(".*\\.jar"),
          "remove them: they hide classes from these checks");

      List<String> classes = jar.names("(?!META-INF/versions/).*\\.class");
      if (classes.isEmpty()) {
        faults.add(name, "holds no class", Faults.REBUILD);
      }
      List<String> tooNew = new ArrayList<>();
      for (String entry : classes) {
        try (DataInputStream in = new DataInputStream(jar.open(entry))) {
          // The major version follows the magic number and the minor version.
          if ((in.readLong() & 0xffff) > JAVA_8) {
            tooNew.add(entry);
          }
        }
      }
      faults.addNames(name, "holds bytecode newer than Java 8", tooNew, "compile with --release 8");
    }
  }
}
