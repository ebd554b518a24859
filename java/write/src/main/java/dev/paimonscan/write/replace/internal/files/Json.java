package dev.paimonscan.write.replace.internal.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.paimon.fs.Path;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** JSON trees. Snapshots are edited as such, because their constructors differ in each release. */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ObjectNode object(String text) {
    try {
      return MAPPER.readValue(text, ObjectNode.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads a journal of any version up to {@code newest}. */
  public static ObjectNode journal(String text, Path path, int newest) throws IOException {
    ObjectNode journal;
    try {
      journal = object(text);
    } catch (UncheckedIOException e) {
      throw new IOException("The journal " + path + " is not JSON", e.getCause());
    }
    int version = journal.path("version").asInt();
    if (version < 1 || version > newest) {
      throw new IOException(
          String.format(
              "The journal %s has version %s, which needs a newer paimon-scan",
              path, journal.path("version")));
    }
    return journal;
  }
}
