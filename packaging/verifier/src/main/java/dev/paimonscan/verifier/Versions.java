package dev.paimonscan.verifier;

import dev.paimonscan.verifier.Dist.Artifact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;

/** Everything has the core jar's version. {@link Linking} checks it in the libraries' SONAMEs. */
final class Versions {
  static final String PKG_CONFIG = "lib/pkgconfig/paimon-scan.pc";
  static final String CMAKE = "lib/cmake/PaimonScan/PaimonScanConfigVersion.cmake";
  private static final String LOADER = "dev.paimonscan.internal.Library";

  private final String version;
  private final Faults faults;

  private Versions(String version, Faults faults) {
    this.version = version;
    this.faults = faults;
  }

  static void check(Dist dist, Faults faults) throws IOException {
    Versions versions = new Versions(dist.version(), faults);
    for (Artifact folder : dist.installations(faults)) {
      versions.inFile(folder.child(Dist.HEADER), "define PAIMON_SCAN_VERSION \"(.*)\"");
      versions.inFile(folder.child(PKG_CONFIG), "^Version: (.*)");
      versions.inFile(folder.child(CMAKE), "set\\(PACKAGE_VERSION \"(.*)\"");
      if (folder.architecture().equals(Dist.HOST)) {
        Artifact program = folder.child("bin/paimon-scan");
        versions.in(program, "^paimon-scan (.*)", () -> Command.run(program.path(), "--version"));
      }
    }
    Path core = dist.coreJar();
    versions.in(
        dist.name(core) + "!" + LOADER,
        " VERSION = \"(.*)\"",
        () -> Command.jdk("javap", "-p", "-constants", "-cp", core, LOADER));
    for (String folder : List.of("jars", "engines", "tools")) {
      for (Path jar : dist.files(folder, ".jar")) {
        if (!folder.equals("tools") || dist.name(jar).startsWith("tools/paimon-scan-")) {
          faults.attempt(dist.name(jar), () -> versions.inJar(dist.name(jar), jar));
        }
      }
    }
  }

  private void inJar(String name, Path file) throws IOException {
    try (Jar jar = new Jar(file)) {
      List<String> poms = jar.names("META-INF/maven/dev\\.paimonscan/[^/]+/pom\\.properties");
      if (poms.isEmpty()) {
        faults.add(name, "records no version", "remove it, or build it with Maven from java/");
      }
      poms.forEach(pom -> in(name + "!" + pom, "^version=(.*)", () -> jar.text(pom)));
    }
  }

  private void inFile(Artifact file, String pattern) {
    in(file, pattern, () -> Files.readString(file.path()));
  }

  private void in(Object artifact, String pattern, Callable<String> text) {
    faults.attempt(
        artifact,
        () -> {
          String found = Text.first(pattern, text.call());
          if (!found.equals(version)) {
            faults.add(
                artifact,
                "has version " + found + ", but the core jar is named " + version,
                "set one version with packaging/version, and build everything again");
          }
        });
  }
}
