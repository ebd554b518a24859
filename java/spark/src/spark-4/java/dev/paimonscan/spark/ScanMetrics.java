package dev.paimonscan.spark;

import dev.paimonscan.Scan;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** The library's metrics of one task, for Spark's SQL UI. */
final class ScanMetrics {
  private static final String FALLBACKS = "fallbacks";
  private static final List<Shown> SHOWN =
      List.of(
          new Shown("splits", "splits read natively"),
          new Shown(FALLBACKS, "splits read by Paimon Java"),
          new Shown("bytesRead", "native bytes read"),
          new Shown("requests", "native storage requests"),
          new Shown("retries", "native storage retries"),
          new Shown("rowGroupsPruned", "native row groups pruned"),
          new Shown("waitNanos", "native wait time (ms)"),
          new Shown("decodeNanos", "native decode time (ms)"),
          new Shown("mergeNanos", "native merge time (ms)"),
          new Shown("spilledBytes", "native bytes spilled"),
          new Shown("peakMemoryBytes", "native peak memory (bytes)"));

  private long[] totals = new long[SHOWN.size()];

  static Stream<CustomMetric> declared() {
    return SHOWN.stream().map(shown -> shown);
  }

  void add(Scan ended) {
    totals = plus(ended.metrics());
  }

  void addFallback() {
    totals = plus(Map.of(FALLBACKS, 1L));
  }

  /** With those of the running scan, which may be {@code null}. */
  CustomTaskMetric[] values(Scan running) {
    long[] now = running == null ? totals : plus(running.metrics());
    CustomTaskMetric[] values = new CustomTaskMetric[now.length];
    for (int i = 0; i < now.length; i++) {
      Shown shown = SHOWN.get(i);
      values[i] = new Value(shown.name(), now[i] / (shown.key.endsWith("Nanos") ? 1_000_000 : 1));
    }
    return values;
  }

  private long[] plus(Map<String, Long> metrics) {
    long[] sums = new long[totals.length];
    for (int i = 0; i < sums.length; i++) {
      String key = SHOWN.get(i).key;
      long value = metrics.getOrDefault(key, 0L);
      sums[i] = key.startsWith("peak") ? Math.max(totals[i], value) : totals[i] + value;
    }
    return sums;
  }

  private record Value(String name, long value) implements CustomTaskMetric {}

  /** Public, since the UI makes one by its class name to sum the tasks' values. */
  public static final class Shown implements CustomMetric {
    private final String key;
    private final String description;

    public Shown() {
      this("", "");
    }

    Shown(String key, String description) {
      this.key = key;
      this.description = description;
    }

    @Override
    public String name() {
      return "native." + key.replace("Nanos", "Millis");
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
