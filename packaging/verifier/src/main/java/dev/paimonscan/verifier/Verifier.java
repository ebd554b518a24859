package dev.paimonscan.verifier;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs every check and prints every fault. The status is 1 after a fault, and 2 for bad usage. */
public final class Verifier {
  private static final String USAGE =
      "usage: packaging/verify [--release-targets] [--host JAR_OR_FOLDER]... DIR";

  private Verifier() {}

  /** The first argument is the checkout, which holds the table to scan. The user's follow. */
  public static void main(String[] args) throws IOException {
    System.exit(run(Path.of(args[0]), List.of(args).subList(1, args.length), System.out));
  }

  static Map<String, Faults.Step> checks(Dist dist, Path checkout, List<Path> host, Faults faults) {
    Map<String, Faults.Step> checks = new LinkedHashMap<>();
    checks.put("layout", () -> Layout.check(dist, faults));
    checks.put("checksums", () -> Layout.checksums(dist, faults));
    checks.put("exports", () -> Exports.check(dist, faults));
    checks.put("linking", () -> Linking.check(dist, faults));
    checks.put("contents", () -> Contents.check(dist, faults));
    checks.put("services", () -> Services.check(dist, checkout, host, faults));
    checks.put("versions", () -> Versions.check(dist, faults));
    checks.put("facade scan", () -> RealScan.facade(dist, checkout, faults));
    checks.put("adapter scan", () -> RealScan.adapters(dist, checkout, faults));
    return checks;
  }

  static int run(Path checkout, List<String> arguments, PrintStream out) throws IOException {
    Deque<String> words = new ArrayDeque<>(arguments);
    boolean release = false;
    List<Path> host = new ArrayList<>();
    List<Path> folders = new ArrayList<>();
    while (!words.isEmpty()) {
      String word = words.pop();
      if (word.equals("--release-targets")) {
        release = true;
      } else if (word.equals("--host") && !words.isEmpty()) {
        Path path = Path.of(words.pop());
        if (!Files.exists(path)) {
          return usage(out, "There is no " + path + ".");
        }
        try (Stream<Path> files = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
          files.filter(file -> file.toString().endsWith(".jar")).sorted().forEach(host::add);
        }
      } else if (Files.isDirectory(Path.of(word))) {
        folders.add(Path.of(word));
      } else {
        return usage(out, word + " is neither a flag nor a folder. packaging/build makes dist/.");
      }
    }
    if (folders.size() != 1) {
      return usage(out, "Name one folder.");
    }
    Path root = folders.get(0);
    // Any trace of a release is enough, so that one that lost a part is not taken for a local
    // build.
    release |=
        Stream.of("archives", "sources", "SHA256SUMS").map(root::resolve).anyMatch(Files::exists);

    Faults faults = new Faults();
    try (Dist dist = new Dist(root, release)) {
      checks(dist, checkout, host, faults).forEach(faults::attempt);
      faults.list().forEach(out::println);
      out.printf(
          "%d fault(s) in %s, checked as %s with %d engine jar(s).%n",
          faults.list().size(),
          root,
          release ? "a release" : "a local build",
          dist.files("engines", ".jar").size());
    }
    return faults.list().isEmpty() ? 0 : 1;
  }

  private static int usage(PrintStream out, String mistake) {
    out.println(mistake + "\n" + USAGE);
    return 2;
  }
}
