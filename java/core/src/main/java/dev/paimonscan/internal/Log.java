package dev.paimonscan.internal;

import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Brings the library's events to {@code java.util.logging}. Native threads never call Java: they
 * queue their events, and a Java thread that returns from the library publishes them.
 */
final class Log {
  private static final Logger LOGGER = Logger.getLogger("dev.paimonscan");
  private static final Level[] LEVELS = {
    Level.SEVERE, Level.WARNING, Level.INFO, Level.FINE, Level.FINEST
  };

  private Log() {}

  /** Lets the library skip the events that would not be logged. */
  static void shareLevel() {
    int levels = 0;
    while (levels < LEVELS.length && LOGGER.isLoggable(LEVELS[levels])) {
      levels++;
    }
    keepLevels(levels);
  }

  /** Keeps events of this many levels, counted from the most severe. */
  private static native void keepLevels(int levels);

  /** Empties the queue into {@link #log}. */
  static native void publish();

  /** Called by the library. {@code rank} is 0 for the most severe level. */
  private static void log(int rank, String text) {
    LOGGER.logp(LEVELS[rank], LOGGER.getName(), null, text);
  }
}
