package dev.paimonscan;

import dev.paimonscan.internal.ScanSettings;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;

/** The settings of one scan. Immutable: each {@code with} method returns a changed copy. */
public final class ScanOptions {
  private static final ScanOptions DEFAULTS = new ScanOptions(new ScanSettings(), null, null);

  /** Never changed once it is here. */
  private final ScanSettings values;

  private final MemoryAccount memoryAccount;
  private final ScanHost host;

  private ScanOptions(ScanSettings values, MemoryAccount memoryAccount, ScanHost host) {
    this.host = host;
    this.values = values;
    this.memoryAccount = memoryAccount;
  }

  public static ScanOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Returns only rows that match this filter too, beside the descriptor's and those of earlier
   * calls. It is JSON, like the descriptor's filter.
   */
  public ScanOptions withFilter(String json) {
    return withFilter(json, true);
  }

  /**
   * Like {@link #withFilter}, but only to skip work: rows that do not match may still come. Beside
   * an exact filter of these options it is not used.
   */
  public ScanOptions withFilterHint(String json) {
    Objects.requireNonNull(json);
    return values.filtersAreExact ? this : withFilter(json, false);
  }

  /** The first exact filter takes the place of any hints. */
  private ScanOptions withFilter(String json, boolean isExact) {
    int kept = isExact == values.filtersAreExact ? values.filters.length : 0;
    byte[][] filters = Arrays.copyOf(values.filters, kept + 1);
    filters[kept] = json.getBytes(StandardCharsets.UTF_8);
    return with(
        changed -> {
          changed.filters = filters;
          changed.filtersAreExact = isExact;
        });
  }

  /** The budget for fetched bytes, decoder state and merge buffers. */
  public ScanOptions withMemoryBytes(long bytes) {
    return with(changed -> changed.memoryBytes = bytes);
  }

  /** The most rows in a batch. */
  public ScanOptions withBatchRows(int rows) {
    return with(changed -> changed.batchRows = rows);
  }

  /** Above 1, the default, so many threads read pieces of the splits. Rows keep their order. */
  public ScanOptions withThreads(int threads) {
    return with(changed -> changed.threads = threads);
  }

  /** Reads only one of {@code count} parts of each split, counted from 0. */
  public ScanOptions withPart(int index, int count) {
    return with(
        changed -> {
          changed.partIndex = index;
          changed.partCount = count;
        });
  }

  /** The size at which a batch is cut. A single row may be larger. */
  public ScanOptions withBatchBytes(long bytes) {
    return with(changed -> changed.batchBytes = bytes);
  }

  /** Charges the host for the scan's memory, within the budget. */
  public ScanOptions withMemoryAccount(MemoryAccount account) {
    return new ScanOptions(values, Objects.requireNonNull(account), host);
  }

  /** Lets the scan ask for fresh credentials, and for files that only the host can read. */
  public ScanOptions withHost(ScanHost host) {
    return new ScanOptions(values, memoryAccount, Objects.requireNonNull(host));
  }

  /** Where a merge that exceeds the budget spills. */
  public ScanOptions withSpillFolder(Path folder) {
    return with(changed -> changed.spillFolder = folder.toString());
  }

  /** The host's name for the query, which the scan's log events carry. */
  public ScanOptions withQueryId(String id) {
    return with(changed -> changed.queryId = Objects.requireNonNull(id));
  }

  /** Leaves the scan's inputs, without secrets, in a new folder inside this one, for a replay. */
  public ScanOptions withDumpFolder(Path folder) {
    return with(changed -> changed.dumpFolder = folder.toString());
  }

  /** Null if there is none. */
  MemoryAccount memoryAccount() {
    return memoryAccount;
  }

  /** Null if there is none. */
  ScanHost host() {
    return host;
  }

  ScanSettings settings() {
    return values;
  }

  @Override
  public String toString() {
    return values.toString();
  }

  private ScanOptions with(Consumer<ScanSettings> change) {
    ScanSettings changed = values.copy();
    change.accept(changed);
    return new ScanOptions(changed, memoryAccount, host);
  }
}
