package dev.paimonscan.cluster;

import static dev.paimonscan.cluster.Cluster.NATIVE_OFF;
import static dev.paimonscan.cluster.Cluster.natively;
import static dev.paimonscan.cluster.Cluster.run;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.paimonscan.cluster.Cluster.Result;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;

/**
 * Times queries with native reads on and off, in turns, on one bucket: a compacted load in key
 * order, then three runs of updates.
 */
final class Benchmark {
  /** Taken before the cluster starts, which sends standard output to its log. */
  private static final PrintStream OUT = System.out;

  private static final int WARM_UPS = 2;
  private static final int SAMPLES = 3;

  private static final String[][] QUERIES = {
    {"sum", "SELECT count(*), sum(total) FROM orders"},
    {"group", "SELECT status, count(*), sum(total), max(updated) FROM orders GROUP BY status"},
    {
      "all-columns",
      "SELECT max(id), max(updated), max(customer), max(total), max(length(status)), max(length(note)) FROM orders"
    },
    {"tiny-table", "SELECT max(customer) FROM picked"},
    {"point", "SELECT * FROM orders WHERE id = 100001"},
    {
      "recent",
      "SELECT count(*), sum(total), max(note) FROM orders WHERE updated >= TIMESTAMP '2030-01-01 00:00:00'"
    },
    {
      "old-day",
      "SELECT count(*), sum(total), max(note) FROM orders WHERE date(updated) = DATE '1970-02-01'"
    },
    {"customer", "SELECT * FROM orders WHERE customer = 4321"},
    {
      "join",
      "SELECT count(*), sum(total), max(note) FROM orders JOIN picked USING (customer) WHERE vip"
    },
    {"newest", "SELECT * FROM orders ORDER BY updated DESC, id LIMIT 10"}
  };

  private Benchmark() {}

  public static void main(String[] arguments) {
    try {
      write(Integer.parseInt(arguments[0]));
      time();
    } catch (Exception | AssertionError failure) {
      failure.printStackTrace(OUT);
      System.exit(1);
    }
    // The cluster's threads would keep the JVM.
    System.exit(0);
  }

  private static void write(int keys) throws Exception {
    Writer db = new Writer("db");
    db.create(
        "orders",
        "id BIGINT; updated TIMESTAMP(6); customer BIGINT; total DECIMAL(15, 2); status STRING; note STRING",
        "primary-key=id",
        "bucket=1",
        "write-only=true");
    Random dice = new Random(1);
    db.commit("orders", IntStream.range(0, keys).mapToObj(id -> order(id, id * 13L, keys, dice)));
    db.compact("orders");
    for (long run = 1; run <= 3; run++) {
      long start = run * 650_000_000;
      db.commit(
          "orders",
          IntStream.range(0, keys)
              .filter(id -> dice.nextInt(60) == 0)
              .mapToObj(id -> order(id, start + dice.nextInt(3600), keys, dice)));
    }
    db.create("picked", "customer BIGINT; vip BOOLEAN");
    db.commit("picked", LongStream.range(0, 300).mapToObj(id -> Writer.row(id * 61, id % 2 == 1)));
  }

  private static GenericRow order(long id, long second, int keys, Random dice) {
    return Writer.row(
        id,
        Timestamp.fromEpochMillis(second * 1000),
        (long) dice.nextInt(keys / 10),
        Decimal.fromUnscaledLong(dice.nextInt(50_000_000), 15, 2),
        "status " + id % 5,
        new UUID(dice.nextLong(), dice.nextLong()).toString());
  }

  /** Each round runs every query, so that all are warm before any is timed. */
  private static void time() {
    Map<String, List<long[]>> off = new HashMap<>();
    Map<String, List<long[]>> ours = new HashMap<>();
    for (int round = 0; round < WARM_UPS + SAMPLES; round++) {
      for (String[] query : QUERIES) {
        List<String> expected =
            timed(
                () -> run(NATIVE_OFF, query[1]),
                off.computeIfAbsent(query[0], name -> new ArrayList<>()));
        assertEquals(
            expected,
            timed(
                () -> natively(query[1]),
                ours.computeIfAbsent(query[0], name -> new ArrayList<>())),
            query[0]);
      }
    }
    OUT.println("| Query | Wall ms | Times | Process CPU ms | Times | Task CPU ms | Times |");
    OUT.println("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    for (String[] query : QUERIES) {
      OUT.printf("| `%s` |", query[0]);
      for (int clock = 0; clock < 3; clock++) {
        double before = medianMillis(off.get(query[0]), clock);
        double after = medianMillis(ours.get(query[0]), clock);
        OUT.printf(Locale.ROOT, " %,.0f → %,.0f | %.1f |", before, after, before / after);
      }
      OUT.println();
    }
  }

  /**
   * Adds the nanoseconds by the wall, of the process's CPU, and of the CPU that Trino counts for
   * the query's tasks.
   */
  private static List<String> timed(Supplier<Result> query, List<long[]> samples) {
    long cpu = cpuNanos();
    long start = System.nanoTime();
    Result result = query.get();
    samples.add(
        new long[] {
          System.nanoTime() - start,
          cpuNanos() - cpu,
          result.info().getQueryStats().getTotalCpuTime().roundTo(TimeUnit.NANOSECONDS)
        });
    return result.sorted();
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private static double medianMillis(List<long[]> samples, int clock) {
    return samples.stream()
            .skip(WARM_UPS)
            .mapToLong(sample -> sample[clock])
            .sorted()
            .toArray()[SAMPLES / 2]
        / 1e6;
  }
}
