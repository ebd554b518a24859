package dev.paimonscan.stores;

import static dev.paimonscan.stores.Written.map;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.paimonscan.ScanException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Needs Azurite, which {@code tests/azurite} installs. */
@EnabledIfSystemProperty(named = "azurite", matches = ".+")
class AzuriteTest {
  private static final byte[] KEY = "the key of the test account".getBytes(UTF_8);

  @Test
  void rowsAndMetadataEqualJavas(@TempDir Path folder) throws Exception {
    String key = Base64.getEncoder().encodeToString(KEY);
    ProcessBuilder command =
        new ProcessBuilder(
            System.getProperty("azurite"),
            "--blobHost",
            "127.0.0.1",
            "--blobPort",
            "0",
            "--silent",
            "--inMemoryPersistence",
            "--disableTelemetry",
            "--skipApiVersionCheck");
    command.environment().put("AZURITE_ACCOUNTS", "test:" + key);
    Process server = command.directory(folder.toFile()).redirectErrorStream(true).start();
    try {
      String endpoint = address(server) + "/test";
      Staged staged = new Staged("abfss://tables@test.dfs.core.windows.net", folder);
      Staged.put(endpoint + "/tables?restype=container&" + signature(), map(), new byte[0]);
      staged.upload(endpoint + "/tables", "?" + signature(), map("x-ms-blob-type", "BlockBlob"));

      Map<String, String> storage =
          map("azure.endpoint", endpoint, "fs.azure.account.key.test.dfs.core.windows.net", key);
      staged.written.assertReadByTheLibrarysClient(storage);
      Written.assertMetadataReadsTheSame(staged.catalog, storage);
      staged.written.assertReadByTheLibrarysClient(
          map("azure.endpoint", endpoint, "azure.blob.sas_token", signature()));
      Map<String, String> wrong = map("azure.endpoint", endpoint, "azure.account-key", "d3Jvbmc=");
      assertThrows(ScanException.Denied.class, () -> staged.written.readNatively(wrong));
    } finally {
      server.destroyForcibly();
    }
  }

  private static String address(Process server) throws IOException {
    BufferedReader out = new BufferedReader(new InputStreamReader(server.getInputStream(), UTF_8));
    for (String line = out.readLine(); line != null; line = out.readLine()) {
      if (line.contains("listens on http://127.0.0.1:")) {
        return line.substring(line.indexOf("http://")).trim();
      }
    }
    throw new IOException("Azurite did not start");
  }

  /** A shared access signature for the whole account. */
  private static String signature() throws Exception {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(KEY, "HmacSHA256"));
    byte[] signed =
        mac.doFinal("test\nrwlc\nb\nsco\n\n2999-01-01\n\n\n2019-12-12\n".getBytes(UTF_8));
    return "sv=2019-12-12&ss=b&srt=sco&sp=rwlc&se=2999-01-01&sig="
        + URLEncoder.encode(Base64.getEncoder().encodeToString(signed), "UTF-8");
  }
}
