package dev.paimonscan.write.replace;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.paimon.fs.Path;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** JSON trees. Snapshots are edited as such, because their constructors differ in each release. */
final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final int JOURNAL_VERSION = 1;

  private Json() {}

  static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  static ObjectNode object(String text) {
    try {
      return MAPPER.readValue(text, ObjectNode.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static ObjectNode newJournal() {
    return object().put("version", JOURNAL_VERSION);
  }

  static ObjectNode journal(String text, Path path) throws IOException {
    ObjectNode journal;
    try {
      journal = object(text);
    } catch (UncheckedIOException e) {
      throw new IOException("The journal " + path + " is not JSON", e.getCause());
    }
    if (journal.path("version").asInt() != JOURNAL_VERSION) {
      throw new IOException(
          String.format(
              "The journal %s has version %s, which needs a newer paimon-scan",
              path, journal.path("version")));
    }
    return journal;
  }
}
