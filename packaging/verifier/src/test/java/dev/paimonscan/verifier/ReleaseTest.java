package dev.paimonscan.verifier;

import static dev.paimonscan.verifier.DistCopy.LIBRARY;
import static dev.paimonscan.verifier.DistCopy.bytes;
import static dev.paimonscan.verifier.DistCopy.packed;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Breaks a release that is made of small stand-ins, so that it needs no cross-compiler. */
class ReleaseTest {
  private DistCopy dist;
  private byte[] library;

  @BeforeEach
  void makeRelease(@TempDir Path folder) throws IOException {
    dist = new DistCopy(folder);
    dist.release = true;
    library = dist.library("");
    dist.write(LIBRARY, library);
    byte[] shim =
        dist.link(List.of(), "", List.of("-Wl,--no-as-needed", dist.root + "/" + LIBRARY));
    for (String architecture : Dist.RELEASE_ARCHITECTURES) {
      dist.put(
          dist.core, packed(architecture, Dist.LIBRARY), DistCopy.relabel(library, architecture));
      dist.put(dist.core, packed(architecture, Dist.SHIM), DistCopy.relabel(shim, architecture));
      archive(architecture, DistCopy.relabel(library, architecture));
    }
    for (String module : Dist.MODULES) {
      dist.write(sources(module, "sources"), bytes(module));
      dist.write(sources(module, "javadoc"), bytes(module));
    }
    Command.run(
        "sh", "-c", "cd \"$0\" && sha256sum archives/* jars/* sources/* >SHA256SUMS", dist.root);
  }

  private String sources(String module, String kind) {
    return "sources/paimon-scan-" + module + "-" + dist.version + "-" + kind + ".jar";
  }

  private String archiveName(String architecture) {
    return "paimon-scan-" + dist.version + "-linux-" + architecture;
  }

  private void archive(String architecture, byte[] elf) throws IOException {
    String name = archiveName(architecture);
    install(elf);
    Command.run(
        "tar",
        "-czhf",
        dist.fresh("archives/" + name + ".tar.gz"),
        "--hard-dereference",
        "--transform=s,^," + name + "/,",
        "-C",
        dist.root,
        "bin",
        "lib",
        "include",
        "LICENSE",
        "THIRD-PARTY-LICENSES.txt");
    install(library);
  }

  private void install(byte[] elf) throws IOException {
    for (String file : List.of(LIBRARY, LIBRARY + "." + dist.version, "bin/paimon-scan")) {
      dist.write(file, elf);
    }
  }

  @Test
  void itIsSoundUntilItIsBroken() throws IOException {
    for (String check : List.of("layout", "checksums", "exports", "linking")) {
      dist.assertSound(check);
    }
  }

  @Test
  void aLibraryNeedsAFunctionOfGlibc225() throws IOException {
    String code = "long getrandom(void *, long, int); long f(void) { return getrandom(0, 0, 0); }";
    dist.put(dist.core, packed(Dist.HOST, Dist.LIBRARY), dist.library(code, "-lc"));
    dist.assertFaults("linking", "newer than 2.17: 2.25\n");
    dist.release = false;
    dist.assertSound("linking");
  }

  @Test
  void anArchiveHoldsTheOtherArchitecture() throws IOException {
    archive("aarch64", DistCopy.relabel(library, "x86_64"));
    String wrong = ": is built for x86_64, not aarch64";
    dist.assertFaults("linking", "tar.gz!" + LIBRARY + wrong, "tar.gz!bin/paimon-scan" + wrong);
  }

  @Test
  void theArchivesHoldAnotherHeader() throws IOException {
    dist.replace(Dist.HEADER, "int32_t", "int64_t");
    dist.assertFaults("exports", "differs from", "differs from");
  }

  @Test
  void partsAreMissing() throws IOException {
    dist.delete("archives/" + archiveName("aarch64") + ".tar.gz");
    dist.delete(sources("core", "javadoc"));
    dist.put(dist.core, packed("aarch64", Dist.LIBRARY), null);
    dist.assertFaults("layout", "the archive for aarch64", "javadoc.jar", "linux-aarch64/");
  }

  @Test
  void checksumsAreWrongOrMissing() throws IOException {
    dist.write("archives/stray.tar.gz", bytes("?"));
    dist.write(sources("core", "sources"), bytes("changed"));
    dist.delete(sources("core", "javadoc"));
    dist.assertFaults(
        "checksums", "is not in SHA256SUMS", "does not have its checksum", "are missing");
    dist.delete("SHA256SUMS");
    dist.assertFaults("checksums", "SHA256SUMS");
  }
}
