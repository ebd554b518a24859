package dev.paimonscan.table.internal.descriptor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Chooses the table options that go into a descriptor. Engines, catalogs and users keep anything in
 * a table's options, so only those on the library's list of harmless ones are passed on.
 */
final class PublicOptions {
  private static final Pattern KNOWN = known();

  private PublicOptions() {}

  static Map<String, String> of(Map<String, String> options) {
    Map<String, String> kept = new TreeMap<>(options);
    kept.keySet().removeIf(key -> !KNOWN.matcher(key).matches());
    return kept;
  }

  /** The build copies the list from {@code native/table/src/options}. */
  private static Pattern known() {
    try (InputStream list = PublicOptions.class.getResourceAsStream("known.txt");
        BufferedReader lines = new BufferedReader(new InputStreamReader(list, UTF_8))) {
      String keys =
          lines
              .lines()
              .filter(line -> !line.startsWith("#"))
              .map(key -> Pattern.quote(key).replace("*", "\\E.*\\Q"))
              .collect(Collectors.joining("|"));
      return Pattern.compile(keys, Pattern.DOTALL);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
