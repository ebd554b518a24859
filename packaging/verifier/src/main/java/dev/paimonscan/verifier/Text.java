package dev.paimonscan.verifier;

import java.util.List;
import java.util.regex.Pattern;

/** Picks facts out of a file's or a tool's text. */
final class Text {
  private Text() {}

  /** The first group of each match. {@code ^} and {@code $} match at each line. */
  static List<String> all(String pattern, String text) {
    return Pattern.compile(pattern, Pattern.MULTILINE)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  /** The first group of the first match, or "none". */
  static String first(String pattern, String text) {
    return all(pattern, text).stream().findFirst().orElse("none");
  }
}
