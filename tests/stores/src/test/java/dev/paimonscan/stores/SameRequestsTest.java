package dev.paimonscan.stores;

import static java.util.Collections.emptySet;
import static java.util.Collections.singleton;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.Descriptor;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.internal.HeapBatch;
import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.ScanPlan;
import dev.paimonscan.table.TableHost;
import dev.paimonscan.table.internal.engines.ColumnarRead;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.Split;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** We ask the same store as Paimon's S3 plug-in, as the same sender, or leave the asking to it. */
class SameRequestsTest {
  private static final String HADOOPS = "org.apache.hadoop.fs.s3a.";
  private static String location;

  private FolderStore store;
  private String endpoint;

  @BeforeAll
  static void write(@TempDir Path folder) throws Exception {
    location = OnS3.write(folder);
  }

  @BeforeEach
  void start() throws Exception {
    store = new FolderStore(null);
    endpoint = "http://127.0.0.1:" + store.port();
  }

  @AfterEach
  void stop() {
    store.close();
  }

  @ParameterizedTest
  @CsvSource({
    "fs.s3a.session.token, foreign",
    "fs.s3a.aws.credentials.provider, " + HADOOPS + "AnonymousAWSCredentialsProvider",
    "fs.s3a.bucket.box.access.key, foreign",
    "fs.s3a.bucket.box.endpoint, http://127.0.0.1:1",
    "fs.s3a.requester.pays.enabled, true"
  })
  void hadoopsSettingsAreNotThePlugIns(String key, String value) throws Exception {
    Configuration hadoop = new Configuration(false);
    hadoop.set(key, value);
    assertSameSender("127.0.0.1 own null null", OnS3.open(location, endpoint, hadoop));
  }

  @ParameterizedTest
  @CsvSource({
    "s3.session.token, given, own given null",
    "fs.s3a.access.key, weaker, own null null",
    "s3.bucket.box.access.key, of-box, of-box null null",
    "s3.bucket.other.signing-algorithm, any, own null null",
    "s3.requester.pays.enabled, true, own null requester",
    "s3.aws.credentials.provider, " + HADOOPS + "AnonymousAWSCredentialsProvider, null null null",
    "s3.assumed.role.arn, arn:aws:iam::1:role/r, own null null",
    "s3.region, ignored, own null null",
    "s3.endpoint.region, us-west-2, own null null",
    "s3.connection.maximum, 9, own null null"
  })
  void theCatalogsOptionsMeanWhatTheyMeanToThePlugIn(String key, String value, String sender)
      throws Exception {
    Table table = open(key, value, "s3.assumed.role.sts.endpoint", endpoint);
    assertSameSender("127.0.0.1 " + sender, table);
    assertEquals(emptySet(), store.posts);
  }

  @ParameterizedTest
  @CsvSource({
    "s3.signer-type, AWS4SignerType",
    "s3.novel, x",
    "s3.access-key, ${user.name}",
    "s3.session-token, ignored",
    "s3.anonymous, true",
    "s3.bucket.box.access-key, ignored"
  })
  void theFileIoReadsUnderAnOptionThatWeCannotBeSureOf(String key, String value) throws Exception {
    String reason = OnS3.readWithBoth(open(key, value));
    assertTrue(reason.contains(key), reason);
    assertEquals(emptySet(), store.ofLibrary);
  }

  @Test
  void aWorkerIsRefusedSuchAnOptionUnlessItHasTheTablesHost() throws Exception {
    Table table = open("s3.novel", "x");
    ScanPlan plan = ScanPlan.of(table);
    try (Descriptor descriptor =
        Descriptor.parse(plan.descriptor(Written.map("strings", "binary")))) {
      Optional<String> refusal =
          descriptor.whyUnreadable(plan.splits().get(0), plan.storageOptions());
      assertTrue(refusal.get().contains("s3.novel"));
      for (ScanOptions options :
          new ScanOptions[] {
            ScanOptions.defaults().withHost(plan.host()),
            ScanOptions.defaults().withHost(TableHost.of(table))
          }) {
        try (Scan scan = descriptor.open(plan.splits(), plan.storageOptions(), options)) {
          assertEquals(1, new HeapBatch(scan, 1).fill());
          assertEquals(scan.metrics().get("requests"), scan.metrics().get("hostRequests"));
        }
      }
    }
    Split split = table.newReadBuilder().newScan().plan().splits().get(0);
    try (ColumnarRead read =
        new ColumnarRead(NativeReadBuilder.strict(table), Collections.emptyMap())) {
      assertFalse(read.whyUnreadable(split).isPresent());
    }
  }

  @Test
  void theFileIoReadsWhereOurClientFails() throws Exception {
    Table table =
        open(
            "paimon-scan.storage.s3.endpoint", "http://127.0.0.1:1",
            "paimon-scan.storage.io.retries", "0");
    assertTrue(OnS3.readWithBoth(table).contains("127.0.0.1:1/"));
  }

  @Test
  void noDefaultOfHadoopIsRefused() throws Exception {
    Table table = open();
    ScanPlan plan = ScanPlan.of(table);
    Map<String, String> options = plan.storageOptions();
    new Configuration().forEach(entry -> options.put(entry.getKey(), entry.getValue()));
    try (Descriptor descriptor = Descriptor.parse(plan.descriptor())) {
      assertEquals(Optional.empty(), descriptor.whyUnreadable(plan.splits().get(0), options));
    }
  }

  private Table open(String... options) {
    return OnS3.open(location, endpoint, new Configuration(false), options);
  }

  private void assertSameSender(String sender, Table table) throws Exception {
    assertEquals("", OnS3.readWithBoth(table));
    assertEquals(singleton(sender), store.ofPaimon);
    assertEquals(store.ofPaimon, store.ofLibrary);
  }
}
