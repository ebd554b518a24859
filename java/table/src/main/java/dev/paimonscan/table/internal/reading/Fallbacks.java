package dev.paimonscan.table.internal.reading;

import dev.paimonscan.ScanException;
import dev.paimonscan.compat.Mismatch;
import dev.paimonscan.table.NativeReadBuilder;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which failures give a split to Paimon's reader, and counts and logs those splits. */
public final class Fallbacks {
  private static final Logger LOG = LoggerFactory.getLogger(NativeReadBuilder.class);

  /** Reasons can name files, so there is no end to them. */
  private static final int MOST_REASONS = 256;

  private static final Map<String, Long> COUNTS = new LinkedHashMap<>();
  private static final Map<String, Long> HOST_IO_COUNTS = new LinkedHashMap<>();

  private Fallbacks() {}

  /** The reason to count for a failure before a split's first row; empty if the failure stands. */
  public static Optional<String> reason(Throwable failure) {
    boolean stands =
        failure instanceof ScanException.Cancelled
            || failure instanceof ScanException.Denied
            || failure instanceof ScanException.Corrupt
            || failure instanceof OutOfMemoryError
            || Thread.currentThread().isInterrupted();
    boolean explains = failure instanceof ScanException || failure instanceof Mismatch;
    return stands
        ? Optional.empty()
        : Optional.of(explains ? failure.getMessage() : "paimon-scan failed with " + failure);
  }

  public static void record(String table, String reason) {
    long count = count(COUNTS, reason);
    // A reason that recurs is logged at its 1st, 2nd, 4th, ... split.
    if (Long.bitCount(count) == 1) {
      LOG.warn("Paimon's reader reads a split of {} ({} so far), because {}", table, count, reason);
    } else {
      LOG.debug("Paimon's reader reads a split of {}, because {}", table, reason);
    }
  }

  public static void recordHostIo(String table, String reason) {
    long count = count(HOST_IO_COUNTS, reason);
    if (Long.bitCount(count) == 1) {
      LOG.info(
          "The FileIO of {} serves a native scan ({} so far), because {}", table, count, reason);
    }
  }

  public static synchronized Map<String, Long> counts() {
    return Collections.unmodifiableMap(new LinkedHashMap<>(COUNTS));
  }

  public static synchronized Map<String, Long> hostIoCounts() {
    return Collections.unmodifiableMap(new LinkedHashMap<>(HOST_IO_COUNTS));
  }

  private static synchronized long count(Map<String, Long> counts, String reason) {
    boolean fits = counts.size() < MOST_REASONS || counts.containsKey(reason);
    return counts.merge(fits ? reason : "other reasons", 1L, Long::sum);
  }
}
