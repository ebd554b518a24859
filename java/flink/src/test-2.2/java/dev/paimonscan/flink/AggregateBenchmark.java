package dev.paimonscan.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;

/**
 * A batch aggregate over an uncompacted primary-key table, through our catalog and the stock one in
 * turn. Its arguments are an empty folder and the number of keys. See docs/flink.md.
 */
final class AggregateBenchmark {
  private static final int COMMITS = 5;
  private static final int WARM_UPS = 3;
  private static final int SAMPLES = 5;
  private static final String QUERY =
      "SELECT status, COUNT(*), SUM(total), MAX(placed), SUM(customer) FROM orders GROUP BY status";

  private AggregateBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Paths.get(arguments[0]);
    String parallel = "parallelism.default=2";
    Session[] sides = {
      Session.batch(Session.STOCK, folder, parallel), Session.batch(Session.OURS, folder, parallel)
    };
    sides[0].run(
        "CREATE TABLE orders (id BIGINT, customer BIGINT, status STRING, total DECIMAL(15, 2),"
            + " placed DATE, note STRING) WITH ('primary-key'='id', 'bucket'='2', 'write-only'='true')");
    fill(
        FileStoreTableFactory.create(
            LocalFileIO.create(),
            new org.apache.paimon.fs.Path(folder.resolve("default.db/orders").toUri())),
        Long.parseLong(arguments[1]));

    long[][] millis = new long[2][SAMPLES];
    for (int turn = -WARM_UPS; turn < SAMPLES; turn++) {
      List<List<String>> results = new ArrayList<>();
      for (int side = 0; side < 2; side++) {
        long start = System.nanoTime();
        results.add(sides[side].rows(QUERY));
        millis[side][Math.max(turn, 0)] = (System.nanoTime() - start) / 1_000_000;
      }
      assertEquals(results.get(0), results.get(1));
      assertEquals(0, Metrics.scanned(sides[1].last, "fallbackSplits"));
    }
    Arrays.stream(millis).forEach(Arrays::sort);
    long stock = millis[0][SAMPLES / 2];
    long ours = millis[1][SAMPLES / 2];
    System.out.printf(
        "Aggregate: stock %d ms, native %d ms, %.2f times%n", stock, ours, 1.0 * stock / ours);
    Cluster.RUNNING.close();
  }

  /** Each commit holds a random half of the keys. */
  private static void fill(Table table, long keys) throws Exception {
    Random random = new Random(1);
    for (int i = 0; i < COMMITS; i++) {
      BatchWriteBuilder builder = table.newBatchWriteBuilder();
      try (BatchTableWrite write = builder.newWrite();
          BatchTableCommit commit = builder.newCommit()) {
        for (long key = 0; key < keys; key++) {
          if (random.nextBoolean()) {
            write.write(
                GenericRow.of(
                    key,
                    (long) random.nextInt(150_000),
                    BinaryString.fromString("status " + random.nextInt(3)),
                    Decimal.fromUnscaledLong(random.nextInt(50_000_000), 15, 2),
                    8035 + random.nextInt(2400),
                    BinaryString.fromString(Long.toHexString(random.nextLong()))));
          }
        }
        commit.commit(write.prepareCommit());
      }
    }
  }
}
