package dev.paimonscan.stores;

import static dev.paimonscan.stores.Written.map;

import dev.paimonscan.s3proxy.S3Proxy;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Google's XML protocol is S3's, so S3Proxy with no authorization stands in for its ranges and
 * listings.
 */
class GcsTest {
  @Test
  void rowsAndMetadataEqualJavas(@TempDir Path folder) throws Exception {
    try (S3Proxy server = S3Proxy.withoutAuthorization(folder)) {
      Staged staged = new Staged("gs://" + S3Proxy.BUCKET, folder);
      staged.upload(server.endpoint() + "/" + S3Proxy.BUCKET, "", map());
      Map<String, String> storage =
          map("fs.gs.storage.root.url", server.endpoint(), "gs.access-token", "unchecked");
      staged.written.assertReadByTheLibrarysClient(storage);
      Written.assertMetadataReadsTheSame(staged.catalog, storage);
    }
  }
}
