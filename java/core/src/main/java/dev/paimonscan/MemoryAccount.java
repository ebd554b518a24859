package dev.paimonscan;

/**
 * Charges a host for the native memory of scans.
 *
 * <p>It is called only by threads that are inside a method of the scan, and must not call the scan
 * itself. A scan is charged ahead, in steps of 256 KiB, and all is released by the time that it is
 * closed. An account that serves several scans must be thread-safe.
 */
public interface MemoryAccount {
  /**
   * Called before the bytes are allocated.
   *
   * @return false to refuse; if the scan cannot do without the bytes, it then fails with {@link
   *     ScanException.Memory}. An exception counts as a refusal.
   */
  boolean reserve(long bytes);

  void release(long bytes);
}
