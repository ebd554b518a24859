package dev.paimonscan.verifier;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A copy of the built dist/, made of links, and the means to break it. */
final class DistCopy {
  static final Path CHECKOUT = Path.of("../..").toAbsolutePath().normalize();
  static final Path BUILT = CHECKOUT.resolve(System.getProperty("paimonscan.dist", "dist"));
  static final String LIBRARY = "lib/" + Dist.LIBRARY;
  private static final Logger JUNIT = Logger.getLogger("org.junit.jupiter.engine.extension");
  private static List<String> symbols;

  static {
    // It would warn of every link that it deletes.
    JUNIT.setLevel(Level.SEVERE);
  }

  final Path root;
  final String version;
  final String core;
  final List<Path> host = new ArrayList<>();
  boolean release;
  private final Path folder;

  DistCopy(Path folder) throws IOException {
    assertTrue(Files.isDirectory(BUILT), "run packaging/build first");
    this.folder = folder;
    root = folder.resolve("a dist");
    try (Stream<Path> files = Files.walk(BUILT)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = BUILT.relativize(file).toString();
        if (!name.matches("(archives|engines|sources)/.*|SHA256SUMS")) {
          Files.createSymbolicLink(fresh(name), file);
        }
      }
    }
    try (Dist dist = new Dist(root, false)) {
      version = dist.version();
      core = dist.name(dist.coreJar());
    }
  }

  String jar(String module) {
    return core.replace("-core-", "-" + module + "-");
  }

  static String packed(String architecture, String file) {
    return Dist.NATIVES + "linux-" + architecture + "/" + file;
  }

  /** A path with nothing at it, so that no write goes through a link. */
  Path fresh(String name) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    Files.deleteIfExists(file);
    return file;
  }

  void delete(String name) throws IOException {
    Files.delete(root.resolve(name));
  }

  void write(String name, byte[] content) throws IOException {
    Files.write(fresh(name), content).toFile().setExecutable(true);
  }

  byte[] read(String name) throws IOException {
    return Files.readAllBytes(root.resolve(name));
  }

  void replace(String name, String old, String replacement) throws IOException {
    write(name, replace(read(name), old, replacement));
  }

  static byte[] replace(byte[] content, String old, String replacement) {
    String text = new String(content, StandardCharsets.ISO_8859_1);
    assertNotEquals(-1, text.indexOf(old), old);
    return text.replace(old, replacement).getBytes(StandardCharsets.ISO_8859_1);
  }

  static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  byte[] entry(String jar, String name) throws IOException {
    try (Jar open = new Jar(root.resolve(jar))) {
      return open.open(name).readAllBytes();
    }
  }

  /** Sets an entry of a jar, which is made if need be. Null removes the entry. */
  void put(String jar, String name, byte[] content) throws IOException {
    Path file = root.resolve(jar);
    Files.createDirectories(file.getParent());
    if (Files.isSymbolicLink(file)) {
      Files.copy(file.toRealPath(), fresh(jar), StandardCopyOption.REPLACE_EXISTING);
    }
    try (FileSystem zip = FileSystems.newFileSystem(file, Map.of("create", "true"))) {
      Path entry = zip.getPath("/" + name);
      if (content == null) {
        Files.delete(entry);
      } else {
        Files.createDirectories(entry.getParent());
        Files.write(entry, content);
      }
    }
  }

  /** The symbols of the real library. */
  static List<String> symbols() throws IOException {
    if (symbols == null) {
      symbols = Elf.read(BUILT.resolve(LIBRARY)).exports();
    }
    return new ArrayList<>(symbols);
  }

  /** A small library that passes for the real one, but for the given code and flags. */
  byte[] library(String code, String... flags) throws IOException {
    List<String> all = new ArrayList<>(List.of(sonameFlag(), "-Wl,-z,nodelete"));
    all.addAll(List.of(flags));
    return link(symbols(), code, all);
  }

  String sonameFlag() {
    return "-Wl,-soname," + Dist.LIBRARY + "." + version;
  }

  byte[] link(List<String> functions, String code, List<String> flags) throws IOException {
    Path source = folder.resolve("stub.c");
    Path output = folder.resolve("stub.so");
    String stubs =
        functions.stream()
            .map(name -> "void " + name + "(void) {}\n")
            .collect(Collectors.joining());
    Files.writeString(source, stubs + code);
    Stream<Object> command =
        Stream.of(
            "cc", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,noexecstack", "-o", output, source);
    Command.run(Stream.concat(command, flags.stream()).toArray());
    return Files.readAllBytes(output);
  }

  /** The same file with another machine in its ELF header. */
  static byte[] relabel(byte[] elf, String architecture) {
    byte[] copy = elf.clone();
    copy[18] = (byte) (architecture.equals("aarch64") ? 183 : 62);
    return copy;
  }

  /** Compiles Java source in which every class but one is not public. Returns the class folder. */
  Path compile(String className, String source, Object classPath) throws IOException {
    Path classes = Files.createTempDirectory(folder, "classes");
    Path file = Files.writeString(classes.resolve(className + ".java"), source);
    Command.jdk("javac", "-proc:none", "-cp", classPath, "-d", classes, file);
    return classes;
  }

  List<Faults.Fault> faults(String check) throws IOException {
    Faults faults = new Faults();
    try (Dist dist = new Dist(root, release)) {
      faults.attempt(check, Verifier.checks(dist, CHECKOUT, host, faults).get(check));
    }
    return faults.list();
  }

  void assertSound(String check) throws IOException {
    assertEquals(List.of(), faults(check));
  }

  /** The check finds one fault for each text, in order, and each has a remedy. */
  void assertFaults(String check, String... texts) throws IOException {
    List<Faults.Fault> faults = faults(check);
    assertEquals(texts.length, faults.size(), faults::toString);
    for (int i = 0; i < texts.length; i++) {
      Faults.Fault fault = faults.get(i);
      assertTrue(fault.toString().contains(texts[i]), fault + "\nlacks: " + texts[i]);
      assertNotEquals("", fault.remedy());
    }
  }
}
