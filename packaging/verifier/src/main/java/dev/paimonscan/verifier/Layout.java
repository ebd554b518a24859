package dev.paimonscan.verifier;

import static dev.paimonscan.verifier.Faults.REBUILD;

import dev.paimonscan.verifier.Dist.Artifact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Every artifact is there, and a release's checksums are those of its files. */
final class Layout {
  private static final String LICENCES = "THIRD-PARTY-LICENSES.txt";
  private static final String CHECKSUMS = "SHA256SUMS";
  private static final List<String> INSTALLED =
      List.of(
          "bin/paimon-scan",
          "lib/" + Dist.LIBRARY,
          Versions.PKG_CONFIG,
          Versions.CMAKE,
          "lib/cmake/PaimonScan/PaimonScanConfig.cmake",
          Dist.HEADER,
          "LICENSE",
          LICENCES);

  private Layout() {}

  static void check(Dist dist, Faults faults) throws IOException {
    List<Artifact> installations = dist.installations(faults);
    for (Artifact folder : installations) {
      INSTALLED.forEach(file -> require(folder.child(file), faults));
    }
    String version = dist.version();
    for (Artifact folder : installations) {
      require(folder.child("lib/" + Dist.LIBRARY + "." + version), faults);
    }
    Artifact top = installations.get(0);
    for (String module : Dist.MODULES) {
      String name = "paimon-scan-" + module + "-" + version;
      require(top.child("jars/" + name + ".jar"), faults);
      String published = "maven/dev/paimonscan/paimon-scan-" + module + "/" + version + "/" + name;
      require(top.child(published + ".jar"), faults);
      require(top.child(published + ".pom"), faults);
      if (dist.release) {
        require(top.child("sources/" + name + "-sources.jar"), faults);
        require(top.child("sources/" + name + "-javadoc.jar"), faults);
      }
    }

    List<String> wanted = new ArrayList<>(List.of("META-INF/LICENSE.txt", "META-INF/" + LICENCES));
    for (String architecture : dist.architectures()) {
      wanted.add(Dist.NATIVES + "linux-" + architecture + "/" + Dist.LIBRARY);
      wanted.add(Dist.NATIVES + "linux-" + architecture + "/" + Dist.SHIM);
    }
    try (Jar jar = new Jar(dist.coreJar())) {
      wanted.removeIf(jar::has);
    }
    faults.addNames(dist.name(dist.coreJar()), "lacks", wanted, REBUILD);
  }

  static void checksums(Dist dist, Faults faults) throws IOException, NoSuchAlgorithmException {
    if (!dist.release) {
      return;
    }
    List<String> lines = Files.readAllLines(dist.root.resolve(CHECKSUMS));
    List<String> gone = new ArrayList<>(Text.all("^\\w+  (.*)$", String.join("\n", lines)));
    String trino = "engines/paimon-scan-trino-" + dist.version();
    for (String folder : List.of("archives", "engines", trino, "jars", "sources")) {
      for (Path file : dist.files(folder, folder.equals("engines") ? ".jar" : "")) {
        byte[] sum = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file));
        if (!gone.remove(dist.name(file))) {
          faults.add(dist.name(file), "is not in " + CHECKSUMS, REBUILD);
        } else if (!lines.contains(HexFormat.of().formatHex(sum) + "  " + dist.name(file))) {
          faults.add(dist.name(file), "does not have its checksum", REBUILD);
        }
      }
    }
    faults.addNames(CHECKSUMS, "lists files that are missing", gone, REBUILD);
  }

  private static void require(Artifact file, Faults faults) {
    if (!Files.isRegularFile(file.path()) || file.path().toFile().length() == 0) {
      faults.add(file, "is missing or empty", REBUILD);
    }
  }
}
