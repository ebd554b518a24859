package dev.paimonscan.stores;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.fs.local.LocalFileIO;

/**
 * A table for a store that Paimon has no plug-in for here. Its paths carry the store's scheme,
 * which Paimon's local {@code FileIO} passes over, and its files can then be copied to the server.
 */
final class Staged {
  final Catalog catalog;
  final Written written;
  private final Path folder;

  Staged(String root, Path folder) throws Exception {
    this.folder = Files.createDirectory(folder.resolve("warehouse"));
    catalog =
        new FileSystemCatalog(new LocalFileIO(), new org.apache.paimon.fs.Path(root + this.folder));
    written = new Written(catalog);
  }

  void upload(String bucketUrl, String query, Map<String, String> headers) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : (Iterable<Path>) all.filter(Files::isRegularFile)::iterator) {
        String key = URLEncoder.encode(file.toString(), "UTF-8").replace("%2F", "/");
        put(bucketUrl + key.replace("+", "%20") + query, headers, Files.readAllBytes(file));
      }
    }
  }

  static void put(String url, Map<String, String> headers, byte[] body) throws IOException {
    HttpURLConnection put = (HttpURLConnection) URI.create(url).toURL().openConnection();
    put.setRequestMethod("PUT");
    put.setRequestProperty("Content-Type", "application/octet-stream");
    headers.forEach(put::setRequestProperty);
    put.setDoOutput(true);
    try (OutputStream out = put.getOutputStream()) {
      out.write(body);
    }
    assertEquals(2, put.getResponseCode() / 100, put.getResponseMessage());
    put.getInputStream().close();
  }
}
