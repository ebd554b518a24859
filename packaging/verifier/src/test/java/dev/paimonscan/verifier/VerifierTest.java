package dev.paimonscan.verifier;

import static dev.paimonscan.verifier.DistCopy.LIBRARY;
import static dev.paimonscan.verifier.DistCopy.bytes;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Breaks what only a scan can notice, and runs the whole program. */
class VerifierTest {
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  @TempDir Path folder;

  private int verify(String... arguments) throws IOException {
    return Verifier.run(DistCopy.CHECKOUT, List.of(arguments), new PrintStream(output, true));
  }

  private void assertPrinted(String... texts) {
    for (String text : texts) {
      assertTrue(output.toString().contains(text), output + "\nlacks: " + text);
    }
  }

  @Test
  void theFacadeLacksAClass() throws IOException {
    DistCopy dist = new DistCopy(folder);
    dist.put(dist.core, "dev/paimonscan/internal/Handle.class", null);
    dist.assertFaults("facade scan", "a scan failed");
  }

  @Test
  void theScanGivesOtherRows() throws IOException {
    DistCopy dist = new DistCopy(folder);
    Path program = DistCopy.BUILT.resolve("bin/paimon-scan");
    dist.write("bin/paimon-scan", bytes("#!/bin/sh\nexec '" + program + "' \"$@\" --snapshot 1"));
    dist.assertFaults("facade scan", "wrong rows");
  }

  @Test
  void everyFaultIsReportedWithItsRemedy() throws IOException {
    DistCopy dist = new DistCopy(folder);
    dist.write(LIBRARY, dist.library("void stray(void) {}"));
    dist.put(dist.jar("arrow"), Jar.SERVICES + "org.apache.paimon.fs.FileIOLoader", bytes(""));
    dist.put(dist.jar("table"), "dev/paimonscan/table/ScanPlan.class", null);
    dist.put("engines/engine.jar", "README", bytes(""));
    assertEquals(1, verify(dist.root.toString()));
    assertPrinted(
        "stray", "storage service", "no service file", "records no version", "jars: a scan failed");
    assertPrinted("5 fault(s)", "a local build with 1 engine jar(s)");
    assertEquals(5, Text.all("^  Remedy: (.+)", output.toString()).size());
  }

  @Test
  void aFolderWithNoArtifactsFails() throws IOException {
    assertEquals(1, verify(folder.toString()));
    assertPrinted("bin/paimon-scan: is missing", "holds no jar", "a local build");
    Files.createDirectory(folder.resolve("sources"));
    assertEquals(1, verify(folder.toString()));
    assertPrinted("SHA256SUMS", "a release");
  }

  @Test
  void badUsageIsNoPass() throws IOException {
    assertEquals(2, verify());
    assertEquals(2, verify(folder + "/nowhere"));
    assertEquals(2, verify("--host", folder + "/nowhere", folder.toString()));
  }
}
