package dev.paimonscan.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.paimonscan.s3proxy.S3Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KilledTaskTest {
  @Test
  void aKilledTaskCancelsAScanThatWaitsForItsStore(@TempDir Path folder) throws Exception {
    try (S3Proxy s3 = new S3Proxy(folder);
        ServerSocket silent = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"))) {
      Map<String, String> options = s3.options();
      options.put("warehouse", "s3://" + S3Proxy.BUCKET + "/w");
      SparkSession spark = Sessions.open(options);
      spark.sql("CREATE TABLE t AS SELECT 1 AS a");
      // Only the native reader heeds this.
      spark
          .conf()
          .set(
              "spark.paimon.paimon-scan.storage.s3.endpoint",
              "http://127.0.0.1:" + silent.getLocalPort());
      CompletableFuture<?> query =
          CompletableFuture.runAsync(
              () -> {
                SparkSession.setActiveSession(spark);
                spark.sql("SELECT * FROM t").collect();
              });
      silent.setSoTimeout(60_000);
      try (Socket request = silent.accept()) {
        spark.sparkContext().cancelAllJobs();
        assertThrows(ExecutionException.class, query::get);
        // The library's own time-out would hang up much later.
        request.setSoTimeout(10_000);
        request.getInputStream().readAllBytes();
        assertEquals(-1, request.getInputStream().read());
      }
    }
  }
}
