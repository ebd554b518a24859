package dev.paimonscan.tools;

/** Failures as one message with no stack trace. */
final class Failures {
  private Failures() {}

  /** The message of a failure, and of each cause that adds to it. */
  static String describe(Throwable failure) {
    StringBuilder text = new StringBuilder();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      boolean needsClass = cause.getMessage() == null || cause instanceof Error;
      String message = needsClass ? cause.toString() : cause.getMessage();
      boolean onlyWraps = cause.getCause() != null && message.equals(cause.getCause().toString());
      if (!onlyWraps && text.indexOf(message) < 0) {
        text.append(text.length() == 0 ? "" : ": ").append(message);
      }
    }
    return text.toString();
  }
}
