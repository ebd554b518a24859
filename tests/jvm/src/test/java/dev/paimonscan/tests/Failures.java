package dev.paimonscan.tests;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.ScanException;
import org.junit.jupiter.api.function.Executable;

/** Assertions on what a failure says. */
final class Failures {
  private Failures() {}

  /** Returns the message, which must hold all the words. */
  static String assertFails(Class<? extends ScanException> type, Executable call, String... words) {
    String message = assertThrows(type, call).getMessage();
    for (String word : words) {
      assertTrue(message.contains(word), () -> "no '" + word + "' in: " + message);
    }
    return message;
  }
}
