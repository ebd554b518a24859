package dev.paimonscan.verifier;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The folder that {@code packaging/build} lays out. What is packed is unpacked on demand. */
final class Dist implements AutoCloseable {
  static final String HOST = System.getProperty("os.arch").replace("amd64", "x86_64");
  static final List<String> RELEASE_ARCHITECTURES = List.of("x86_64", "aarch64");
  static final List<String> MODULES = List.of("core", "arrow", "table", "write");
  static final String LIBRARY = "libpaimon_scan.so";
  static final String SHIM = "libpaimon_scan_shim.so";
  static final String HEADER = "include/paimon_scan.h";
  static final String NATIVES = "dev/paimonscan/natives/";

  /** A file or a folder for one architecture, and the name that the user knows it by. */
  record Artifact(String name, Path path, String architecture) {
    Artifact child(String child) {
      return new Artifact(
          name.isEmpty() ? child : name + "!" + child, path.resolve(child), architecture);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  final Path root;
  final boolean release;
  final Path scratch;

  Dist(Path root, boolean release) throws IOException {
    this.root = root.toAbsolutePath();
    this.release = release;
    scratch = Files.createTempDirectory("paimon-scan-verify-");
  }

  String name(Path file) {
    return root.relativize(file).toString();
  }

  /** The files of a folder that have a suffix; none if there is no such folder. */
  List<Path> files(String folder, String suffix) throws IOException {
    if (!Files.isDirectory(root.resolve(folder))) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(root.resolve(folder))) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  Path coreJar() throws IOException {
    return files("jars", ".jar").stream()
        .filter(jar -> name(jar).startsWith("jars/paimon-scan-core-"))
        .findFirst()
        .orElseThrow(() -> new NoSuchFileException("jars/paimon-scan-core-VERSION.jar"));
  }

  /** The version in the name of the core jar, which all else must have. */
  String version() throws IOException {
    return Text.first("-core-(.*)\\.jar$", name(coreJar()));
  }

  List<String> architectures() {
    return release ? RELEASE_ARCHITECTURES : List.of(HOST);
  }

  String archiveName(String architecture) throws IOException {
    return "paimon-scan-" + version() + "-linux-" + architecture;
  }

  /** The folders that hold bin/, lib/ and include/: this one, and each archive of a release. */
  List<Artifact> installations(Faults faults) {
    List<Artifact> found = new ArrayList<>(List.of(new Artifact("", root, HOST)));
    for (String architecture : release ? RELEASE_ARCHITECTURES : List.<String>of()) {
      faults.attempt(
          "the archive for " + architecture, () -> found.add(unpackArchive(architecture)));
    }
    return found;
  }

  private Artifact unpackArchive(String architecture) throws IOException {
    String archive = "archives/" + archiveName(architecture) + ".tar.gz";
    Path folder = scratch.resolve("archive-" + architecture);
    if (!Files.exists(folder)) {
      Path partial = Files.createTempDirectory(scratch, "partial");
      Command.run("tar", "-xzf", root.resolve(archive), "-C", partial);
      Files.move(partial.resolve(archiveName(architecture)), folder);
    }
    return new Artifact(archive, folder, architecture);
  }

  /** The core jar's files of this name, one for each platform that has it. */
  List<Artifact> packed(String file) throws IOException {
    List<Artifact> found = new ArrayList<>();
    try (Jar jar = new Jar(coreJar())) {
      for (String entry : jar.names(NATIVES + "linux-\\w+/" + file)) {
        String architecture = Text.first("/linux-(\\w+)/", entry);
        Path copy = scratch.resolve(architecture + "-" + file);
        if (!Files.exists(copy)) {
          try (InputStream in = jar.open(entry)) {
            Files.copy(in, copy);
          }
        }
        found.add(new Artifact(name(coreJar()) + "!" + entry, copy, architecture));
      }
    }
    return found;
  }

  /** Every copy of the library. */
  List<Artifact> libraries(Faults faults) {
    List<Artifact> found = new ArrayList<>();
    installations(faults).forEach(folder -> found.add(folder.child("lib/" + LIBRARY)));
    faults.attempt("the core jar", () -> found.addAll(packed(LIBRARY)));
    return found;
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> paths = Files.walk(scratch)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
