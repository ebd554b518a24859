package dev.paimonscan.servers;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.TException;
import org.apache.thrift.TProcessor;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TSocket;

/**
 * Hive 2.3's metastore over Thrift, on a Derby database in memory, with the tables that locks need.
 * Hive keeps its database in static fields, so a JVM runs one at a time.
 */
public final class HiveMetastore implements CatalogServer {
  private final String database = "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true";
  private final Queue<Socket> connections = new ConcurrentLinkedQueue<>();
  private final String warehouse;
  private final ServerSocket listener;

  /** Starts the server. The warehouse and Derby's log go into {@code folder}. */
  public HiveMetastore(Path folder) throws Exception {
    warehouse = "file:" + folder.resolve("warehouse").toAbsolutePath();
    System.setProperty("derby.stream.error.file", folder.resolve("derby.log").toString());
    HiveConf settings = new HiveConf();
    settings.set("javax.jdo.option.ConnectionURL", database);
    settings.set("datanucleus.schema.autoCreateAll", "true");
    settings.set("datanucleus.connectionPoolingType", "HikariCP");
    settings.set("hive.metastore.schema.verification", "false");
    settings.set("hive.metastore.warehouse.dir", warehouse);
    settings.set("hive.hmshandler.retry.attempts", "1");
    // Otherwise Hadoop starts a process for each folder that the metastore makes.
    settings.set("hive.warehouse.subdir.inherit.perms", "false");
    IHMSHandler handler =
        RetryingHMSHandler.getProxy(
            settings, new HiveMetaStore.HMSHandler("test", settings, false), false);
    TxnDbUtil.prepDb(settings);
    TProcessor processor = new TSetIpAddressProcessor<>(handler);
    listener = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    inBackground(() -> accept(processor));
  }

  @Override
  public Map<String, String> catalogOptions() {
    Map<String, String> options = new HashMap<>();
    options.put("metastore", "hive");
    options.put("uri", "thrift://127.0.0.1:" + port());
    options.put("warehouse", warehouse);
    return options;
  }

  @Override
  public int port() {
    return listener.getLocalPort();
  }

  /** Makes it seem that all tables so far were created in one and the same second. */
  public void resetCreationTimes() throws SQLException {
    try (Connection connection = DriverManager.getConnection(database, "APP", "mine");
        Statement statement = connection.createStatement()) {
      statement.executeUpdate("UPDATE TBLS SET CREATE_TIME = 1");
    }
  }

  /** Also cuts the connections that clients keep in their pools. */
  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket connection : connections) {
      connection.close();
    }
  }

  private void accept(TProcessor processor) {
    try {
      while (true) {
        Socket connection = listener.accept();
        connection.setTcpNoDelay(true);
        connections.add(connection);
        inBackground(() -> serve(processor, connection));
      }
    } catch (IOException closed) {
      return;
    }
  }

  private void serve(TProcessor processor, Socket connection) {
    try (TSocket transport = new TSocket(connection)) {
      TProtocol protocol = new TBinaryProtocol(transport);
      // Its return type differs between the Thrift releases that engines bring.
      Method process = TProcessor.class.getMethod("process", TProtocol.class, TProtocol.class);
      while (!listener.isClosed()) {
        process.invoke(processor, protocol, protocol);
      }
    } catch (TException | ReflectiveOperationException disconnected) {
      connections.remove(connection);
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "hive-metastore");
    thread.setDaemon(true);
    thread.start();
  }
}
