package dev.paimonscan.verifier;

import dev.paimonscan.verifier.Dist.Artifact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** A library exports the header's functions and the jars' native methods, and nothing else. */
final class Exports {
  private Exports() {}

  static void check(Dist dist, Faults faults) throws IOException {
    List<String> functions = functions(dist.root.resolve(Dist.HEADER));
    if (functions.isEmpty()) {
      faults.add(Dist.HEADER, "declares no function", "run packaging/header, and build again");
    }
    List<String> methods = new ArrayList<>();
    for (Path jar : dist.files("jars", ".jar")) {
      methods.addAll(nativeMethods(jar));
    }
    if (methods.isEmpty()) {
      faults.add("jars", "no class has a native method", Faults.REBUILD);
    }
    for (Artifact library : dist.libraries(faults)) {
      faults.attempt(library, () -> compare(library, functions, methods, faults));
    }
    for (Artifact folder : dist.installations(faults)) {
      Artifact header = folder.child(Dist.HEADER);
      if (Files.mismatch(header.path(), dist.root.resolve(Dist.HEADER)) >= 0) {
        faults.add(header, "differs from " + Dist.HEADER, Faults.REBUILD);
      }
    }
  }

  private static void compare(
      Artifact library, List<String> functions, List<String> methods, Faults faults)
      throws IOException {
    List<String> exports = Elf.read(library.path()).exports();
    faults.addNames(
        library,
        "lacks functions of the header",
        without(functions, exports),
        "run packaging/header, and build again");
    faults.addNames(
        library,
        "lacks native methods of the jars",
        without(methods, exports),
        "define them in native/ffi or remove them from Java, and build again");
    faults.addNames(
        library,
        "exports symbols that neither the header nor a jar declares",
        without(without(exports, functions), methods),
        "declare them if they are ours; else hide them in build.rs, as they can collide with a host's");
  }

  static List<String> functions(Path header) throws IOException {
    String code = Files.readString(header).replaceAll("(?s)/\\*.*?\\*/|//[^\n]*", "");
    return Text.all("\\b(paimon_scan_\\w+)\\s*\\(", code);
  }

  /** The symbols that the JVM looks for. */
  static List<String> nativeMethods(Path file) throws IOException {
    List<Object> arguments = new ArrayList<>(List.of("-p", "-s", "-cp", file));
    try (Jar jar = new Jar(file)) {
      List<String> classes = jar.names("(?!META-INF/).*\\.class");
      if (classes.isEmpty()) {
        return List.of();
      }
      classes.forEach(name -> arguments.add(name.replaceAll("\\.class$", "")));
    }
    List<String> symbols = new ArrayList<>();
    for (String type : Command.jdk("javap", arguments.toArray()).split("(?m)^}$")) {
      String owner = Text.first("^(?:[a-z]+ )*(?:class|interface) ([^\\s<]+)", type);
      List<String> names = Text.all("\\bnative [^=\n]* (\\S+)\\(", type);
      List<String> parameters = Text.all("\\bnative [^=\n]*\n +descriptor: \\((.*)\\)", type);
      for (int i = 0; i < names.size(); i++) {
        boolean overloaded = Collections.frequency(names, names.get(i)) > 1;
        symbols.add(
            "Java_"
                + mangle(owner + "." + names.get(i))
                + (overloaded ? "__" + mangle(parameters.get(i)) : ""));
      }
    }
    return symbols;
  }

  /** JNI's spelling of a name. */
  private static String mangle(String name) {
    return name.replace("_", "_1")
        .replace(";", "_2")
        .replace("[", "_3")
        .replace("$", "_00024")
        .replaceAll("[./]", "_");
  }

  private static List<String> without(Collection<String> names, Collection<String> others) {
    return names.stream().filter(name -> !others.contains(name)).toList();
  }
}
