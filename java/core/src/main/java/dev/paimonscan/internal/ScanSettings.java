package dev.paimonscan.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * The values of a {@link dev.paimonscan.ScanOptions}. {@code native/ffi/settings.rs} reads the
 * fields by name, checks them, and takes its default for each that is null.
 */
public final class ScanSettings {
  /** Each is JSON in UTF-8, and a row must match them all. */
  public byte[][] filters = {};

  /** Whether rows that fail the filters must be left out, or only may be. */
  public boolean filtersAreExact;

  public Long memoryBytes;
  public Integer batchRows;
  public Long batchBytes;
  public Integer threads;
  public Integer partIndex;
  public Integer partCount;
  public String spillFolder;
  public String queryId;
  public String dumpFolder;

  public ScanSettings copy() {
    ScanSettings copy = new ScanSettings();
    copy.filters = filters;
    copy.filtersAreExact = filtersAreExact;
    copy.memoryBytes = memoryBytes;
    copy.batchRows = batchRows;
    copy.batchBytes = batchBytes;
    copy.threads = threads;
    copy.partIndex = partIndex;
    copy.partCount = partCount;
    copy.spillFolder = spillFolder;
    copy.queryId = queryId;
    copy.dumpFolder = dumpFolder;
    return copy;
  }

  /** Lists the values that are set, for a person to read. */
  @Override
  public String toString() {
    Map<String, Object> set = new LinkedHashMap<>();
    if (filters.length > 0) {
      set.put(
          filtersAreExact ? "filters" : "filterHints",
          Arrays.stream(filters).map(json -> new String(json, UTF_8)).collect(toList()));
    }
    set.put("memoryBytes", memoryBytes);
    set.put("batchRows", batchRows);
    set.put("batchBytes", batchBytes);
    set.put("threads", threads);
    set.put("partIndex", partIndex);
    set.put("partCount", partCount);
    set.put("spillFolder", spillFolder);
    set.put("queryId", queryId);
    set.put("dumpFolder", dumpFolder);
    set.values().removeIf(Objects::isNull);
    return set.toString();
  }
}
