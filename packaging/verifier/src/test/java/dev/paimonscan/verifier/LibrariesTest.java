package dev.paimonscan.verifier;

import static dev.paimonscan.verifier.DistCopy.LIBRARY;
import static dev.paimonscan.verifier.DistCopy.bytes;
import static dev.paimonscan.verifier.DistCopy.packed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Breaks the native files in each way. */
class LibrariesTest {
  private static final String OTHER = Dist.HOST.equals("x86_64") ? "aarch64" : "x86_64";
  private DistCopy dist;

  @BeforeEach
  void copy(@TempDir Path folder) throws IOException {
    dist = new DistCopy(folder);
  }

  @Test
  void theStandInIsSoundUntilItIsBroken() throws IOException {
    dist.write(LIBRARY, dist.library(""));
    dist.assertSound("exports");
    dist.assertSound("linking");
  }

  @Test
  void aDependencyExportsAFunctionAndAVariable() throws IOException {
    dist.write(LIBRARY, dist.library("void crc_fast_new(void) {} int table[100000] = {1};"));
    dist.assertFaults("exports", "declares: crc_fast_new, table\n");
  }

  @Test
  void theLibraryInTheJarLacksAFunctionAndANativeMethod() throws IOException {
    List<String> gone =
        List.of("paimon_scan_version", "Java_dev_paimonscan_internal_Native_version");
    List<String> symbols = DistCopy.symbols();
    symbols.removeAll(gone);
    dist.put(dist.core, packed(Dist.HOST, Dist.LIBRARY), dist.link(symbols, "", List.of()));
    dist.assertFaults("exports", "header: " + gone.get(0), "jars: " + gone.get(1));
  }

  @Test
  void theHeaderHasAFunctionInACommentOnly() throws IOException {
    dist.replace(Dist.HEADER, "const char *paimon_scan_version(", "// paimon_scan_version(");
    dist.assertFaults("exports", "declares: paimon_scan_version", "declares: paimon_scan_version");
  }

  @Test
  void anEmptyHeaderAndAnEmptyLibraryDoNotAgree() throws IOException {
    dist.write(Dist.HEADER, bytes(""));
    dist.write(LIBRARY, dist.link(List.of(), "", List.of()));
    dist.assertFaults("exports", "declares no function", "lacks native methods", "exports symbols");
  }

  @Test
  void aClassGainsNativeMethods() throws IOException {
    String source =
        "package a; class B { native void c_d(); native int e(); native int e(int[] f); }";
    dist.put(
        dist.jar("arrow"),
        "a/B.class",
        Files.readAllBytes(dist.compile("B", source, "").resolve("a/B.class")));
    String symbols = "Java_a_B_c_1d, Java_a_B_e__, Java_a_B_e___3I\n";
    dist.assertFaults("exports", symbols, symbols);
  }

  @Test
  void theSonameIsMissingOrOfAnotherVersion() throws IOException {
    dist.write(LIBRARY, dist.link(List.of(), "", List.of("-Wl,-z,nodelete")));
    dist.put(
        dist.core,
        packed(Dist.HOST, Dist.LIBRARY),
        dist.library("", "-Wl,-soname,libpaimon_scan.so.0.0.0"));
    dist.assertFaults("linking", "SONAME is none", "SONAME is libpaimon_scan.so.0.0.0");
  }

  @Test
  void theLibraryCanBeUnloaded() throws IOException {
    dist.write(LIBRARY, dist.link(List.of(), "", List.of(dist.sonameFlag())));
    dist.assertFaults("linking", "can be unloaded");
  }

  @Test
  void theStackIsExecutable() throws IOException {
    dist.write(LIBRARY, dist.library("", "-Wl,-z,execstack"));
    dist.assertFaults("linking", "executable stack");
  }

  @Test
  void theLibraryAndTheProgramNeedAnotherLibrary() throws IOException {
    dist.write("libssl.so", dist.link(List.of(), "", List.of("-Wl,-soname,libssl.so.3")));
    byte[] needy = dist.library("", "-Wl,--no-as-needed", dist.root + "/libssl.so");
    dist.write(LIBRARY, needy);
    dist.write("bin/paimon-scan", needy);
    dist.assertFaults("linking", "may lack: libssl.so.3", "bin/paimon-scan: needs libraries");
  }

  @Test
  void theJarHoldsALibraryForAnotherArchitecture() throws IOException {
    dist.put(dist.core, packed(Dist.HOST, Dist.LIBRARY), DistCopy.relabel(dist.library(""), OTHER));
    dist.assertFaults("linking", "is built for " + OTHER + ", not " + Dist.HOST);
  }

  @Test
  void theShimDoesNotNameTheLibrary() throws IOException {
    dist.put(dist.core, packed(Dist.HOST, Dist.SHIM), dist.link(List.of(), "", List.of()));
    dist.assertFaults("linking", "would not share the library");
  }

  @Test
  void aFileThatIsNoLibraryDoesNotHideTheNextFault() throws IOException {
    dist.write(LIBRARY, bytes("a download that failed"));
    dist.put(dist.core, packed(Dist.HOST, Dist.LIBRARY), dist.library("", "-Wl,-z,execstack"));
    dist.assertFaults("linking", LIBRARY + ": cannot be checked", "executable stack");
  }
}
