package dev.paimonscan.spark;

import dev.paimonscan.table.internal.pieces.Pieces;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.paimon.spark.PaimonInputPartition;
import org.apache.paimon.spark.PaimonNumSplitsTaskMetric;
import org.apache.paimon.spark.PaimonPartitionSizeTaskMetric;
import org.apache.paimon.spark.PaimonReadBatchTimeTaskMetric;
import org.apache.paimon.table.source.Split;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import scala.collection.Iterator;

/** The metrics of one partition, Paimon's and the library's, for Spark's SQL UI. */
final class ScanMetrics {
  static final String FALLBACKS = "fallbacks";
  static final String READ_NANOS = "readNanos";

  private static final List<Shown> SHOWN =
      Arrays.asList(
          new Shown("splits", "splits read natively"),
          new Shown(FALLBACKS, "splits read by Paimon Java"),
          new Shown("bytesRead", "native bytes read"),
          new Shown("requests", "native storage requests"),
          new Shown("retries", "native storage retries"),
          new Shown("rowGroupsPruned", "native row groups pruned"),
          new Shown("rowsPruned", "native rows pruned by statistics and indexes"),
          new Shown("rowsSoughtPast", "native rows sought past"),
          new Shown("rowsSifted", "native rows filtered below the merge"),
          new Shown("waitNanos", "native wait time (ms)"),
          new Shown("decodeNanos", "native decode time (ms)"),
          new Shown("mergeNanos", "native merge time (ms)"),
          new Shown("spilledBytes", "native bytes spilled"),
          new Shown("peakMemoryBytes", "native peak memory (bytes)"));

  private final Map<String, Long> ended = new HashMap<>();
  private final int splits;
  private long bytes;

  ScanMetrics(PaimonInputPartition partition) {
    splits = partition.splits().size();
    for (Iterator<Split> each = partition.splits().iterator(); each.hasNext(); ) {
      bytes += Pieces.storedBytes(each.next());
    }
  }

  /** Those that Paimon's scan does not declare. */
  static Stream<CustomMetric> declared() {
    return SHOWN.stream().map(shown -> shown);
  }

  void add(SplitBatches closed) {
    addTo(ended, closed);
  }

  /** With those of the running split, which may be {@code null}. */
  CustomTaskMetric[] values(SplitBatches running) {
    Map<String, Long> now = new HashMap<>(ended);
    if (running != null) {
      addTo(now, running);
    }
    Stream<CustomTaskMetric> paimons =
        Stream.of(
            new PaimonNumSplitsTaskMetric(splits),
            new PaimonPartitionSizeTaskMetric(bytes),
            new PaimonReadBatchTimeTaskMetric(shown(now, READ_NANOS)));
    return Stream.concat(paimons, SHOWN.stream().map(each -> each.of(shown(now, each.key))))
        .toArray(CustomTaskMetric[]::new);
  }

  private static void addTo(Map<String, Long> totals, SplitBatches split) {
    split
        .metrics()
        .forEach(
            (key, value) ->
                totals.merge(key, value, key.startsWith("peak") ? Math::max : Long::sum));
  }

  private static long shown(Map<String, Long> metrics, String key) {
    return metrics.getOrDefault(key, 0L) / (key.endsWith("Nanos") ? 1_000_000 : 1);
  }

  /** Public, since the UI makes one by its class name to sum the tasks' values. */
  public static final class Shown implements CustomMetric {
    private final String key;
    private final String name;
    private final String description;

    public Shown() {
      this("", "");
    }

    Shown(String key, String description) {
      this.key = key;
      this.description = description;
      name = "native." + key.replace("Nanos", "Millis");
    }

    CustomTaskMetric of(long value) {
      return new CustomTaskMetric() {
        @Override
        public String name() {
          return name;
        }

        @Override
        public long value() {
          return value;
        }
      };
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String description() {
      return description;
    }

    @Override
    public String aggregateTaskMetrics(long[] tasks) {
      return Long.toString(Arrays.stream(tasks).sum());
    }
  }
}
