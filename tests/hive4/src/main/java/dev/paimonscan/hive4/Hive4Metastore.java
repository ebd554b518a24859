package dev.paimonscan.hive4;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.TimeUnit;

/** Hive 4's metastore on the loopback address, in a process of its own, on Derby in memory. */
public final class Hive4Metastore implements AutoCloseable {
  private static final String DATABASE = "jdbc:derby:memory:metastore;create=true";
  private static final String PACKAGE = "org.apache.hadoop.hive.metastore.";

  private final Process process;
  private final String warehouse;
  private final int port;

  /** Starts the server. The warehouse and the log go into {@code folder}. */
  public Hive4Metastore(Path folder) throws IOException, InterruptedException, URISyntaxException {
    warehouse = "file:" + folder.resolve("warehouse").toAbsolutePath();
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      port = free.getLocalPort();
    }
    Path log = folder.resolve("metastore.log");
    Path own = Paths.get(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
    ProcessBuilder builder =
        new ProcessBuilder(
            Paths.get(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            Server.class.getName(),
            warehouse,
            Integer.toString(port));
    builder.environment().put("CLASSPATH", own + File.pathSeparator + resource("hive4.classpath"));
    builder.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    process = builder.start();
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
    while (!isListening()) {
      if (process.waitFor(200, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
        close();
        throw new IOException("Hive did not start: " + new String(Files.readAllBytes(log), UTF_8));
      }
    }
  }

  /** A fresh map of the options with which Paimon's {@code CatalogFactory} connects. */
  public Map<String, String> catalogOptions() {
    Map<String, String> options = new HashMap<>();
    options.put("metastore", "hive");
    options.put("uri", "thrift://127.0.0.1:" + port);
    options.put("warehouse", warehouse);
    return options;
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  private boolean isListening() {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      return socket.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  private static String resource(String name) {
    try (Scanner text =
        new Scanner(Hive4Metastore.class.getResourceAsStream("/" + name), "UTF-8")) {
      return text.useDelimiter("\\A").next();
    }
  }

  /** The server's process. Its arguments are the warehouse and the port. */
  static final class Server {
    private Server() {}

    public static void main(String[] arguments) throws Exception {
      try (Connection connection = DriverManager.getConnection(DATABASE, "APP", "mine");
          Statement statement = connection.createStatement()) {
        String script = resource("hive-schema-4.0.0.derby.sql").replaceAll("--.*", "");
        for (String sql : script.split(";")) {
          if (!sql.trim().isEmpty()) {
            statement.execute(sql.trim());
          }
        }
      }
      System.setProperty("javax.jdo.option.ConnectionURL", DATABASE);
      System.setProperty("metastore.warehouse.dir", arguments[0]);
      System.setProperty("metastore.hmshandler.retry.attempts", "1");
      System.setProperty("metastore.thrift.bind.host", "127.0.0.1");
      System.setProperty("metastore.expression.proxy", PACKAGE + "DefaultPartitionExpressionProxy");
      System.setProperty("metastore.task.threads.always", PACKAGE + "events.EventCleanerTask");
      Thread orphaned = new Thread(Server::exitWithParent);
      orphaned.setDaemon(true);
      orphaned.start();
      Class.forName(PACKAGE + "HiveMetaStore")
          .getMethod("main", String[].class)
          .invoke(null, (Object) new String[] {"-p", arguments[1]});
    }

    private static void exitWithParent() {
      try (Scanner parent = new Scanner(System.in, "UTF-8")) {
        parent.hasNext();
      }
      Runtime.getRuntime().halt(0);
    }
  }
}
