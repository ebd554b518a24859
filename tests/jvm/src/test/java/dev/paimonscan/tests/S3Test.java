package dev.paimonscan.tests;

import static dev.paimonscan.tests.Failures.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.Descriptor;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanException;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.s3proxy.S3Proxy;
import dev.paimonscan.tests.WrittenTable.Kind;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.paimon.fs.FileIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that Paimon Java wrote to a real S3 server. */
class S3Test {
  private static S3Proxy server;
  private static WrittenTable merged;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new S3Proxy(folder);
    merged = write(Kind.PRIMARY_KEY, "parquet", 1000);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void aMergedTableReadsAsInJavaWithOneRequestForEachSmallFile() throws Exception {
    Scan scan = merged.open();
    assertEquals(merged.rows, Rows.read(scan));
    assertEquals(merged.dataFiles.size(), scan.metrics().get("requests"));
  }

  @Test
  void filesLargerThanTheReadAheadAreReadInRanges() throws Exception {
    WrittenTable table = write(Kind.APPEND, "parquet", 40_000);
    Scan scan = table.open(ScanOptions.defaults().withMemoryBytes(8 << 20));
    assertEquals(table.rows, Rows.read(scan));
    assertTrue(scan.metrics().get("requests") > 2 * table.dataFiles.size());
  }

  @Test
  void hadoopsSpellingsWork() throws Exception {
    Map<String, String> options = new HashMap<>();
    options.put("fs.s3a.endpoint", server.endpoint().replace("http://", ""));
    options.put("fs.s3a.connection.ssl.enabled", "false");
    options.put("fs.s3a.access.key", S3Proxy.ACCESS_KEY);
    options.put("fs.s3a.secret.key", S3Proxy.SECRET_KEY);
    options.put("fs.s3a.session.token", null);
    assertEquals(merged.rows, read(options));
  }

  @Test
  void aWrongSecretIsDeniedAndNotShown() throws Exception {
    Map<String, String> options = server.options();
    options.put("s3.secret-key", "wrong-secret");
    String message =
        assertFails(ScanException.Denied.class, () -> read(options), ".parquet", "403");
    assertFalse(message.contains("wrong-secret") || message.contains(S3Proxy.ACCESS_KEY), message);
    assertEquals(merged.rows, read(server.options()));
  }

  @Test
  void anUnknownCredentialsProviderFailsTheCheck() {
    Map<String, String> options = server.options();
    options.put("fs.s3a.aws.credentials.provider", "com.example.Vault");
    try (Descriptor descriptor = Descriptor.parse(merged.json())) {
      String reason = descriptor.whyUnreadable(merged.splits.get(0), options).orElse("readable");
      assertTrue(reason.contains("com.example.Vault"), reason);
    }
  }

  @Test
  void aMissingOrTruncatedObjectIsNamed() throws Exception {
    WrittenTable table = write(Kind.APPEND, "orc", 100);
    assertEquals(table.rows, Rows.read(table.open()));
    String name = table.dataFiles.get(0);
    org.apache.paimon.fs.Path path = new org.apache.paimon.fs.Path(name);
    FileIO files = table.table.fileIO();
    try (OutputStream out = files.newOutputStream(path, true)) {
      out.write(new byte[10]);
    }
    assertFails(ScanException.Corrupt.class, () -> Rows.read(table.open()), name, "truncated");
    files.delete(path, false);
    assertFails(ScanException.NotFound.class, () -> Rows.read(table.open()), name);
  }

  @Test
  void aCloseEndsAReadThatTheServerNeverAnswers() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
        Descriptor descriptor = Descriptor.parse(merged.json())) {
      Map<String, String> options = server.options();
      options.put("s3.endpoint", "http://127.0.0.1:" + silent.getLocalPort());
      Scan scan = descriptor.open(merged.splits, options);
      FutureTask<String> reading =
          new FutureTask<>(() -> assertFails(ScanException.Cancelled.class, () -> Rows.read(scan)));
      new Thread(reading).start();
      try (Socket request = silent.accept()) {
        assertEquals('G', request.getInputStream().read());
        scan.close();
        assertTrue(reading.get().contains("cancelled"));
      }
    }
  }

  @Test
  void manyScansShareAFewThreads() throws Exception {
    for (int i = 0; i < 20; i++) {
      assertEquals(1, Rows.read(merged.open(ScanOptions.defaults(), "\"limit\":1")).size());
    }
    int ours = 0;
    for (File thread : new File("/proc/self/task").listFiles()) {
      try {
        ours +=
            Files.readAllLines(thread.toPath().resolve("comm")).contains("paimon-scan-io") ? 1 : 0;
      } catch (IOException endedMeanwhile) {
        continue;
      }
    }
    assertTrue(ours >= 1 && ours <= 10, ours + " threads");
  }

  private static WrittenTable write(Kind kind, String format, int keys) throws Exception {
    return new WrittenTable("s3://" + S3Proxy.BUCKET + "/w", server.options(), kind, format, keys);
  }

  private static List<Object> read(Map<String, String> options) throws IOException {
    try (Descriptor descriptor = Descriptor.parse(merged.json())) {
      return Rows.read(descriptor.open(merged.splits, options));
    }
  }
}
