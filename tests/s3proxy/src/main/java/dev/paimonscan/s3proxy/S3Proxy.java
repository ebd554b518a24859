package dev.paimonscan.s3proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.GeneralSecurityException;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Scanner;
import java.util.concurrent.TimeUnit;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** An S3 server on the loopback address that checks signatures and holds one bucket in memory. */
public final class S3Proxy implements AutoCloseable {
  public static final String BUCKET = "warehouse";
  public static final String ACCESS_KEY = "testkey";
  public static final String SECRET_KEY = "testsecret";

  private final Process process;
  private final String endpoint;
  private final boolean authorizes;

  /** Starts the server and creates the bucket. Its settings and its log go into {@code folder}. */
  public S3Proxy(Path folder) throws IOException, InterruptedException, GeneralSecurityException {
    this(folder, true);
  }

  /** A server that takes any request. */
  public static S3Proxy withoutAuthorization(Path folder)
      throws IOException, InterruptedException, GeneralSecurityException {
    return new S3Proxy(folder, false);
  }

  private S3Proxy(Path folder, boolean authorizes)
      throws IOException, InterruptedException, GeneralSecurityException {
    this.authorizes = authorizes;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      endpoint = "http://127.0.0.1:" + free.getLocalPort();
    }
    Path log = folder.resolve("s3proxy.log");
    process =
        new ProcessBuilder(
                Paths.get(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classPath(),
                "org.gaul.s3proxy.Main",
                "--properties",
                writeSettings(folder.resolve("s3proxy.properties")).toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
    while (!createBucket()) {
      if (process.waitFor(200, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
        close();
        throw new IOException(
            "S3Proxy did not start: " + new String(Files.readAllBytes(log), UTF_8));
      }
    }
  }

  public String endpoint() {
    return endpoint;
  }

  /** A fresh map of options that both Paimon's S3 plug-in and paimon-scan understand. */
  public Map<String, String> options() {
    Map<String, String> options = new HashMap<>();
    options.put("s3.endpoint", endpoint);
    options.put("s3.endpoint.region", "us-east-1");
    options.put("s3.path.style.access", "true");
    options.put("s3.access-key", ACCESS_KEY);
    options.put("s3.secret-key", SECRET_KEY);
    return options;
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  private static String classPath() {
    try (Scanner lines =
        new Scanner(S3Proxy.class.getResourceAsStream("/s3proxy.classpath"), "UTF-8")) {
      return lines.nextLine();
    }
  }

  private Path writeSettings(Path file) throws IOException {
    Properties settings = new Properties();
    settings.setProperty("s3proxy.endpoint", endpoint);
    settings.setProperty("s3proxy.authorization", authorizes ? "aws-v2-or-v4" : "none");
    if (authorizes) {
      settings.setProperty("s3proxy.identity", ACCESS_KEY);
      settings.setProperty("s3proxy.credential", SECRET_KEY);
    }
    settings.setProperty("s3proxy.ignore-unknown-headers", "true");
    settings.setProperty("jclouds.provider", "transient");
    settings.setProperty("jclouds.identity", "unused");
    settings.setProperty("jclouds.credential", "unused");
    try (OutputStream out = Files.newOutputStream(file)) {
      settings.store(out, null);
    }
    return file;
  }

  /** Signs in the old way, which takes one HMAC and so needs no S3 client. */
  private boolean createBucket() throws GeneralSecurityException {
    String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC));
    Mac mac = Mac.getInstance("HmacSHA1");
    mac.init(new SecretKeySpec(SECRET_KEY.getBytes(UTF_8), "HmacSHA1"));
    byte[] signature = mac.doFinal(("PUT\n\ntext/xml\n" + date + "\n/" + BUCKET).getBytes(UTF_8));
    try {
      HttpURLConnection put =
          (HttpURLConnection) URI.create(endpoint + "/" + BUCKET).toURL().openConnection();
      put.setRequestMethod("PUT");
      put.setReadTimeout(60_000);
      put.setRequestProperty("Date", date);
      put.setRequestProperty("Content-Type", "text/xml");
      put.setRequestProperty(
          "Authorization",
          "AWS " + ACCESS_KEY + ":" + Base64.getEncoder().encodeToString(signature));
      put.setDoOutput(true);
      put.getOutputStream().close();
      int status = put.getResponseCode();
      return status == HttpURLConnection.HTTP_OK || status == HttpURLConnection.HTTP_CONFLICT;
    } catch (IOException notListeningYet) {
      return false;
    }
  }
}
