package dev.paimonscan.spark;

import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.paimonscan.s3proxy.S3Proxy;
import dev.paimonscan.servers.RestServer;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.rest.RESTToken;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A scan that an executor could read is not refused while planning, for want of its storage. */
class PlanningCheckTest {
  @Test
  void aFileSystemThatOnlyHadoopKnows(@TempDir Path folder) {
    SparkSession spark = Sessions.fresh();
    spark.conf().set("fs.own.impl", Own.class.getName());
    Sessions.addCatalog(spark, "ours", SparkCatalog.class, Map.of("warehouse", "own:" + folder));
    spark.sql("USE ours.default");
    spark.sql("CREATE TABLE t (a INT)");
    assertReadNatively(spark);
  }

  @Test
  void aStoreWhoseCredentialsTheCatalogVends(@TempDir Path folder) throws Exception {
    try (S3Proxy s3 = new S3Proxy(folder);
        RestServer server = new RestServer(folder)) {
      server.moveWarehouse("s3://" + S3Proxy.BUCKET + "/w", s3.options());
      RESTToken token = new RESTToken(s3.options(), System.currentTimeMillis() + 86_400_000);
      server.controls().setDataToken(Identifier.create("db", "t"), token);
      Map<String, String> options = new HashMap<>(server.catalogOptions());
      // Were the token passed over, these would be refused, and by the same store.
      options.putAll(s3.options());
      options.put("s3.secret-key", "not-the-secret");
      options.put("data-token.enabled", "true");
      SparkSession spark = Sessions.open(options);
      spark.sql("CREATE TABLE t (a INT)");
      assertReadNatively(spark);
    }
  }

  private static void assertReadNatively(SparkSession spark) {
    spark.sql("INSERT INTO t VALUES (1)");
    Dataset<Row> query = spark.table("t");
    assertEquals(List.of("1"), rows(query));
    assertEquals(1, Plans.nativeSplits(query));
  }

  /** Local files under another scheme. */
  public static final class Own extends RawLocalFileSystem {
    public Own() {}

    @Override
    public URI getUri() {
      return URI.create("own:///");
    }
  }
}
