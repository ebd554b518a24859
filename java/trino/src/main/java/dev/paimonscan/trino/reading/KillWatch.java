package dev.paimonscan.trino.reading;

import dev.paimonscan.Scan;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Cancels the scans of killed queries. Trino interrupts their threads, which a thread inside the
 * library cannot see.
 */
public final class KillWatch implements AutoCloseable {
  private static final long PAUSE_MILLIS = 50;

  private final Map<Scan, Thread> running = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().daemon().name("paimon-scan-kill-watch").factory());

  public KillWatch() {
    timer.scheduleWithFixedDelay(
        this::cancelInterrupted, PAUSE_MILLIS, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** {@link Scan#next}, but an interrupt ends it. */
  boolean next(Scan scan, long address) {
    running.put(scan, Thread.currentThread());
    try {
      return scan.next(address);
    } finally {
      running.remove(scan);
    }
  }

  private void cancelInterrupted() {
    running.forEach(
        (scan, thread) -> {
          // By now the thread may have moved on to another query's split.
          if (thread.isInterrupted() && running.get(scan) == thread) {
            scan.cancel();
          }
        });
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
