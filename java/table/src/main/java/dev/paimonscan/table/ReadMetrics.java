package dev.paimonscan.table;

import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.paimon.metrics.MetricGroup;
import org.apache.paimon.metrics.MetricRegistry;

/**
 * What the scans of a read have done, as the group {@code nativeScan} of an engine's registry. For
 * paimon-scan's own engine adapters; no API.
 */
public final class ReadMetrics {
  private static final String FALLBACKS = "fallbackSplits";
  private static final String[] SUMS = {
    "splits",
    FALLBACKS,
    "rows",
    "bytesRead",
    "requests",
    "hostRequests",
    "retries",
    "waitNanos",
    "decodeNanos",
    "mergeNanos",
    "spilledBytes"
  };

  /** A registry takes each name once, and several reads may share one. */
  private static final Map<MetricRegistry, Map<String, ReadMetrics>> REGISTERED =
      new WeakHashMap<>();

  private final Map<String, Long> totals = new ConcurrentHashMap<>();
  private volatile String lastFallbackReason = "";

  private ReadMetrics(MetricGroup group) {
    for (String name : SUMS) {
      totals.put(name, 0L);
      group.gauge(name, () -> totals.get(name));
    }
    group.gauge("lastFallbackReason", () -> lastFallbackReason);
  }

  /** The one group of this table in the registry. */
  public static synchronized ReadMetrics of(MetricRegistry registry, String table) {
    return REGISTERED
        .computeIfAbsent(registry, none -> new ConcurrentHashMap<>())
        .computeIfAbsent(
            table, none -> new ReadMetrics(registry.createTableMetricGroup("nativeScan", table)));
  }

  /** Counts a native scan, by its metrics. */
  public void add(Map<String, Long> scan) {
    totals.replaceAll((name, total) -> total + scan.getOrDefault(name, 0L));
  }

  /** Counts a split that Paimon's reader was given. */
  public void addFallback(String reason) {
    totals.merge(FALLBACKS, 1L, Long::sum);
    lastFallbackReason = reason;
  }
}
