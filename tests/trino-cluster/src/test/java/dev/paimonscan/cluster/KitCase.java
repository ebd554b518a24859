package dev.paimonscan.cluster;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.system.SystemTableLoader;
import org.apache.paimon.types.RowType;

/** One read of one of the kit's tables. */
record KitCase(Path folder, JsonNode json) {
  /** Parsing as decimals keeps a FLOAT from being rounded twice. */
  static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  static List<KitCase> allIn(Path file) throws IOException {
    return JSON.readTree(file.toFile())
        .path("cases")
        .valueStream()
        .map(json -> new KitCase(file.getParent(), json))
        .toList();
  }

  String id() {
    return folder.getFileName() + "/" + json.path("name").asText();
  }

  List<String> strings(String key) {
    return json.path(key).valueStream().map(JsonNode::asText).toList();
  }

  /**
   * Links the table into a warehouse, and returns its SQL name. Options that SQL cannot say go into
   * a copy of its schemas.
   */
  String install(Path place) throws IOException {
    Map<String, String> options = options();
    String name =
        place.getFileName()
            + (options.containsKey("branch") ? "$branch_" + options.remove("branch") : "")
            + (json.has("system_table") ? "$" + json.get("system_table").asText() : "");
    String travel = travel(options);
    if (options.isEmpty()) {
      Files.createSymbolicLink(place, folder.resolve("table"));
    } else {
      copy(folder.resolve("table"), place, options);
    }
    return "kit.\"" + name + "\"" + travel;
  }

  /** The columns that Paimon gives this read. */
  RowType rowType() {
    Map<String, String> options = options();
    Options location =
        Options.fromMap(
            Map.of(
                "path",
                folder.resolve("table").toString(),
                "branch",
                Objects.requireNonNullElse(options.remove("branch"), "main")));
    FileStoreTable table =
        FileStoreTableFactory.create(LocalFileIO.create(), location).copy(options);
    return (json.has("system_table")
            ? SystemTableLoader.load(json.get("system_table").asText(), table)
            : table)
        .rowType();
  }

  List<JsonNode> expectedRows() throws IOException {
    List<JsonNode> rows = new ArrayList<>();
    for (String line :
        Files.readAllLines(folder.resolve("expected/" + json.path("name").asText() + ".jsonl"))) {
      rows.add(JSON.readTree(line));
    }
    return rows;
  }

  private Map<String, String> options() {
    Map<String, String> options = new HashMap<>();
    json.path("options")
        .properties()
        .forEach(option -> options.put(option.getKey(), option.getValue().asText()));
    return options;
  }

  private static String travel(Map<String, String> options) {
    Map<String, String> clauses =
        Map.of(
            "scan.snapshot-id", " FOR VERSION AS OF %s",
            "scan.tag-name", " FOR VERSION AS OF '%s'",
            "scan.version", " FOR VERSION AS OF '%s'",
            "scan.timestamp", " FOR TIMESTAMP AS OF TIMESTAMP '%s UTC'");
    if (options.containsKey("scan.timestamp-millis")) {
      // Trino refuses a time that lies ahead.
      long millis =
          Math.min(
              Long.parseLong(options.remove("scan.timestamp-millis")),
              System.currentTimeMillis() - 1000);
      options.put("scan.timestamp", Timestamp.fromEpochMillis(millis).toString().replace('T', ' '));
    }
    return clauses.keySet().stream()
        .filter(options::containsKey)
        .findAny()
        .map(key -> clauses.get(key).formatted(options.remove(key)))
        .orElse("");
  }

  private static void copy(Path from, Path to, Map<String, String> options) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Path copy = Files.copy(file, to.resolve(from.relativize(file)));
        if (file.getFileName().toString().matches("schema-\\d+")) {
          JsonNode schema = JSON.readTree(file.toFile());
          options.forEach(((ObjectNode) schema.get("options"))::put);
          JSON.writeValue(copy.toFile(), schema);
        }
      }
    }
  }
}
