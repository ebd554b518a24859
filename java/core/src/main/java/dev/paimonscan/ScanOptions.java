package dev.paimonscan;

import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;

/** The settings of one scan. Immutable: each {@code with} method returns a changed copy. */
public final class ScanOptions {
  private static final ScanOptions DEFAULTS = new ScanOptions(Collections.emptyMap());

  /** Each option's value as JSON. */
  private final Map<String, String> values;

  private ScanOptions(Map<String, String> values) {
    this.values = values;
  }

  public static ScanOptions defaults() {
    return DEFAULTS;
  }

  /** Returns only rows that match this filter too. It is JSON, like the descriptor's filter. */
  public ScanOptions withFilter(String json) {
    return with("filter", Objects.requireNonNull(json)).with("filterMode", "\"exact\"");
  }

  /** Like {@link #withFilter}, but only to skip work: rows that do not match may still come. */
  public ScanOptions withFilterHint(String json) {
    return withFilter(json).with("filterMode", "\"hint\"");
  }

  /** The budget for fetched bytes, decoder state and merge buffers. */
  public ScanOptions withMemoryBytes(long bytes) {
    return with("memoryBytes", Long.toString(bytes));
  }

  /** The most rows in a batch. */
  public ScanOptions withBatchRows(int rows) {
    return with("batchRows", Integer.toString(rows));
  }

  /** The size at which a batch is cut. A single row may be larger. */
  public ScanOptions withBatchBytes(long bytes) {
    return with("batchBytes", Long.toString(bytes));
  }

  String toJson() {
    StringJoiner json = new StringJoiner(",", "{", "}");
    values.forEach((key, value) -> json.add('"' + key + "\":" + value));
    return json.toString();
  }

  @Override
  public String toString() {
    return toJson();
  }

  private ScanOptions with(String key, String json) {
    Map<String, String> changed = new TreeMap<>(values);
    changed.put(key, json);
    return new ScanOptions(changed);
  }
}
