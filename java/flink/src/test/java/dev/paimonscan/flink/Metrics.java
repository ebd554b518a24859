package dev.paimonscan.flink;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** A reporter that keeps every metric of the cluster, also after its job has ended. */
public final class Metrics implements MetricReporterFactory, MetricReporter {
  /** By job, operator, identifier and name. */
  private static final Map<String, Metric> ALL = new ConcurrentHashMap<>();

  /** Of the operators whose names hold {@code operator}. */
  static List<Object> values(JobID job, String operator, String name) {
    return ALL.entrySet().stream()
        .filter(
            entry ->
                entry.getKey().startsWith(job.toString()) && entry.getKey().endsWith("." + name))
        .filter(entry -> entry.getKey().split("\n")[1].contains(operator))
        .map(Map.Entry::getValue)
        .map(
            each ->
                each instanceof Counter
                    ? ((Counter) each).getCount()
                    : ((Gauge<?>) each).getValue())
        .collect(Collectors.toList());
  }

  static long sum(JobID job, String operator, String name) {
    return values(job, operator, name).stream()
        .mapToLong(each -> ((Number) each).longValue())
        .sum();
  }

  /** A count of the native scans of a job. */
  static long scanned(JobID job, String name) {
    return sum(job, "", "nativeScan." + name);
  }

  @Override
  public MetricReporter createMetricReporter(Properties none) {
    return this;
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    Map<String, String> scope = group.getAllVariables();
    if (scope.containsKey("<operator_name>")) {
      ALL.put(
          String.join(
              "\n",
              scope.get("<job_id>"),
              scope.get("<operator_name>"),
              group.getMetricIdentifier(name)),
          metric);
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

  @Override
  public void open(MetricConfig none) {}

  @Override
  public void close() {}
}
