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
    Native.setLogLevels(levels);
  }

  static void publish() {
    for (String event = Native.takeLogEvent(); event != null; event = Native.takeLogEvent()) {
      LOGGER.logp(LEVELS[event.charAt(0) - '0'], LOGGER.getName(), null, event.substring(1));
    }
  }
}
