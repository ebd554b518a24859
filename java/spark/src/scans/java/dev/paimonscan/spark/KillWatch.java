package dev.paimonscan.spark;

import dev.paimonscan.Scan;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.TaskContext;

/**
 * Cancels the scans of killed tasks. Spark only sets a flag, which a thread inside the library
 * cannot see. The watching thread ends with the last scan.
 */
final class KillWatch {
  private static final long PAUSE_MILLIS = 50;
  private static final Map<Scan, TaskContext> SCANS = new HashMap<>();
  private static boolean watching;

  private KillWatch() {}

  static synchronized void add(Scan scan, TaskContext task) {
    SCANS.put(scan, task);
    if (!watching) {
      Thread thread = new Thread(KillWatch::watch, "paimon-scan-kill-watch");
      thread.setDaemon(true);
      thread.start();
      watching = true;
    }
  }

  static synchronized void remove(Scan scan) {
    SCANS.remove(scan);
  }

  private static synchronized void watch() {
    try {
      while (!SCANS.isEmpty()) {
        SCANS.forEach(
            (scan, task) -> {
              if (task.isInterrupted()) {
                scan.cancel();
              }
            });
        KillWatch.class.wait(PAUSE_MILLIS);
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    } finally {
      watching = false;
    }
  }
}
