import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Serves a folder as a read-only S3 bucket on the loopback address, with a delay before each
 * answer. It checks no signature and holds no copy, so that it takes little of the readers' CPU.
 */
final class SlowStore {
  final AtomicLong requests = new AtomicLong();
  volatile int delayMillis;

  private final File folder;
  private final HttpServer server;

  SlowStore(File folder) throws IOException {
    this.folder = folder;
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 1024);
    server.setExecutor(Executors.newCachedThreadPool());
    server.createContext("/bucket", this::serve);
    server.start();
  }

  String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void serve(HttpExchange exchange) throws IOException {
    requests.incrementAndGet();
    try {
      Thread.sleep(delayMillis);
      String query = exchange.getRequestURI().getRawQuery();
      File file =
          new File(folder, exchange.getRequestURI().getPath().substring("/bucket".length()));
      if (query != null && query.contains("prefix=")) {
        list(exchange, URLDecoder.decode(query.replaceAll(".*prefix=([^&]*).*", "$1"), "UTF-8"));
      } else if (file.isFile() && !file.getPath().contains("..")) {
        send(exchange, file);
      } else {
        exchange.sendResponseHeaders(404, -1);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      exchange.close();
    }
  }

  private static void send(HttpExchange exchange, File file) throws IOException {
    long size = file.length();
    exchange.getResponseHeaders().set("ETag", "\"fixed-1\"");
    exchange.getResponseHeaders().set("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT");
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.getResponseHeaders().set("Content-Length", Long.toString(size));
      // Otherwise the server would close the connection.
      exchange.getRequestBody().close();
      exchange.sendResponseHeaders(200, -1);
      return;
    }
    String range = exchange.getRequestHeaders().getFirst("Range");
    String[] ends = (range == null ? "0-" : range.substring("bytes=".length())).split("-");
    long first = Long.parseLong(ends[0]);
    long last = ends.length < 2 ? size - 1 : Math.min(Long.parseLong(ends[1]), size - 1);
    if (range != null) {
      exchange
          .getResponseHeaders()
          .set("Content-Range", "bytes " + first + "-" + last + "/" + size);
    }
    exchange.sendResponseHeaders(range == null ? 200 : 206, last + 1 - first);
    try (RandomAccessFile in = new RandomAccessFile(file, "r")) {
      in.seek(first);
      byte[] block = new byte[(int) Math.min(1 << 16, last + 1 - first)];
      for (long left = last + 1 - first; left > 0; left -= block.length) {
        int length = (int) Math.min(left, block.length);
        in.readFully(block, 0, length);
        exchange.getResponseBody().write(block, 0, length);
      }
    }
  }

  private void list(HttpExchange exchange, String prefix) throws IOException {
    StringBuilder xml = new StringBuilder("<ListBucketResult><IsTruncated>false</IsTruncated>");
    File[] children = prefix.contains("..") ? null : new File(folder, prefix).listFiles();
    for (File child : children == null ? new File[0] : children) {
      xml.append(
          String.format(
              child.isDirectory()
                  ? "<CommonPrefixes><Prefix>%s/</Prefix></CommonPrefixes>"
                  : "<Contents><Key>%s</Key><Size>%d</Size><ETag>\"fixed-1\"</ETag>"
                      + "<LastModified>2024-01-01T00:00:00.000Z</LastModified></Contents>",
              prefix + child.getName(),
              child.length()));
    }
    byte[] body = xml.append("</ListBucketResult>").toString().getBytes(UTF_8);
    exchange.sendResponseHeaders(200, body.length);
    exchange.getResponseBody().write(body);
  }
}
