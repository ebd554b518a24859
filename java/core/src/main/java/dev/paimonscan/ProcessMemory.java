package dev.paimonscan;

import dev.paimonscan.internal.Library;
import dev.paimonscan.internal.Memory;

/** The native memory of all the scans in the process, whichever classloader opened them. */
public final class ProcessMemory {
  private ProcessMemory() {}

  /**
   * Caps it. Near the cap, merges spill and nothing is fetched ahead; at the cap, a scan that needs
   * more fails with {@link ScanException.Memory}. {@link Long#MAX_VALUE} lifts the cap.
   */
  public static void setLimit(long bytes) {
    if (bytes <= 0) {
      throw new ScanException.Invalid("the process-wide memory cap must be above 0");
    }
    Library.load();
    Memory.setProcessLimit(bytes);
  }

  /** The bytes that scans hold now. */
  public static long used() {
    Library.load();
    return Memory.processUsed();
  }
}
