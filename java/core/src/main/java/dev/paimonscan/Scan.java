package dev.paimonscan;

import dev.paimonscan.internal.Handle;
import dev.paimonscan.internal.Library;
import dev.paimonscan.internal.Native;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A stream of Arrow batches. Decoding and merging run on the thread that calls {@link #next}. Any
 * other thread may call {@link #addFilterHint}, {@link #cancel}, {@link #metrics} or {@link #close}
 * meanwhile.
 *
 * <p>A scan that fails frees what it holds and throws the same failure from then on, so part of the
 * rows can never pass for all of them.
 */
public final class Scan implements AutoCloseable {
  /** Fetched when first needed, since this class may load before the library. */
  private static volatile String[] metricNames;

  private final Handle handle;

  /** Set on close. Guarded by {@code this}. */
  private long[] finalCounts;

  Scan(Handle handle) {
    this.handle = handle;
  }

  /** Fills the {@code ArrowSchema} at this address with a struct type. The caller releases it. */
  public void exportSchema(long schemaAddress) {
    handle.run(id -> Native.exportSchema(id, schemaAddress));
  }

  /**
   * Fills the {@code ArrowArray} at this address with the next batch, as a struct array. The caller
   * releases it, and may keep it after the scan is closed.
   *
   * @return false at the end; then, as on failure, nothing is written
   */
  public boolean next(long arrayAddress) {
    return handle.call(id -> Native.next(id, arrayAddress));
  }

  /**
   * Frees the batch that {@link #next} put at this address, for a host that has no Arrow library to
   * call the struct's {@code release}. The struct itself stays the caller's, and may be filled
   * again. Nothing happens to one that is already released, or all zeros.
   */
  public static void releaseBatch(long arrayAddress) {
    Library.load();
    Native.releaseBatch(arrayAddress);
  }

  /** The same for what {@link #exportSchema} or {@link Descriptor#exportSchema} filled in. */
  public static void releaseSchema(long schemaAddress) {
    Library.load();
    Native.releaseSchema(schemaAddress);
  }

  /**
   * Adds a filter in the descriptor's JSON, such as a join or a top-N produces. It is a hint: later
   * batches may leave out rows that fail it. On a closed scan it does nothing.
   */
  public synchronized void addFilterHint(String json) {
    byte[] bytes = json.getBytes(StandardCharsets.UTF_8);
    if (finalCounts == null) {
      handle.run(id -> Native.addFilterHint(id, bytes));
    }
  }

  /** Makes a running or later {@link #next} throw {@link ScanException.Cancelled}. */
  public synchronized void cancel() {
    if (finalCounts == null) {
      handle.run(Native::cancel);
    }
  }

  /** What the scan has done so far, by name. It may also be called after {@link #close}. */
  public synchronized Map<String, Long> metrics() {
    long[] counts = counts();
    if (metricNames == null) {
      metricNames = Native.metricNames();
    }
    Map<String, Long> metrics = new LinkedHashMap<>();
    for (int i = 0; i < counts.length; i++) {
      metrics.put(metricNames[i], counts[i]);
    }
    return Collections.unmodifiableMap(metrics);
  }

  private long[] counts() {
    return finalCounts != null ? finalCounts : handle.call(Native::metrics);
  }

  /**
   * Cancels a running {@link #next}, waits for it and frees the scan. Closing again does nothing.
   */
  @Override
  public synchronized void close() {
    try {
      finalCounts = counts();
    } finally {
      handle.close();
    }
  }

  /** For paimon-scan's own modules; no API. */
  public Handle internalHandle() {
    return handle;
  }
}
