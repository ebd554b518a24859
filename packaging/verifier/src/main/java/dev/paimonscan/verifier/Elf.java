package dev.paimonscan.verifier;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What the dynamic linker sees of a library or a program, by {@code readelf}. */
record Elf(
    String architecture,
    String soname,
    List<String> needed,
    boolean staysLoaded,
    boolean executableStack,
    List<String> exports,
    List<String> glibcVersions) {

  static Elf read(Path file) throws IOException {
    String text = Command.run("readelf", "-W", "-h", "-l", "-d", "-V", "--dyn-syms", file);
    String machine = Text.first("^ +Machine: +(.*)$", text);
    return new Elf(
        machine.endsWith("X86-64") ? "x86_64" : machine.equals("AArch64") ? "aarch64" : machine,
        Text.first("\\(SONAME\\).*\\[(.*)]", text),
        Text.all("\\(NEEDED\\).*\\[(.*)]", text),
        Text.first("\\(FLAGS_1\\)(.*)", text).contains("NODELETE"),
        !Text.first("^ +GNU_STACK(?: +0x\\w+){5} +(\\w+)", text).equals("RW"),
        // A symbol is defined if its section is a number or ABS.
        Text.all(
            "^ *\\d+: \\w+ +\\w+ \\w+ +(?!LOCAL)\\w+ +\\w+ +(?:\\[.*] +)?(?:\\d+|ABS) (\\S+)",
            text),
        Text.all("Name: GLIBC_(\\S+)", text));
  }
}
