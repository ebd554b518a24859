package dev.paimonscan.write.replace.internal.job;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.paimon.schema.TableSchema;

/** How far the new table is from the old one. The names are stored in journals. */
public enum Change {
  /** The definition is the same, so one snapshot publishes the rows. */
  ROWS,
  /** The definition differs, but it still finds the old files. */
  DEFINITION,
  /** The new definition would look for the old files in wrong places, so history ends. */
  LAYOUT;

  public static Change between(TableSchema old, TableSchema next) {
    if (!partitioning(old).equals(partitioning(next)) || !paths(old).equals(paths(next))) {
      return LAYOUT;
    }
    boolean same =
        old.fields().equals(next.fields())
            && old.primaryKeys().equals(next.primaryKeys())
            && old.options().equals(next.options())
            && Objects.equals(old.comment(), next.comment());
    return same ? ROWS : DEFINITION;
  }

  /** The values in effect, by name, since Paimon 0.9 does not define all these options. */
  private static List<String> paths(TableSchema schema) {
    Map<String, String> options = schema.options();
    return Arrays.asList(
        options.getOrDefault("partition.default-name", "__DEFAULT_PARTITION__"),
        options.get("data-file.path-directory"),
        word(options.getOrDefault("partition.legacy-name", "true")),
        word(options.getOrDefault("index-file-in-data-file-dir", "false")),
        word(options.getOrDefault("manifest.format", "avro")));
  }

  private static String word(String value) {
    return value.trim().toLowerCase(Locale.ROOT);
  }

  private static List<List<String>> partitioning(TableSchema schema) {
    return schema.logicalPartitionType().getFields().stream()
        .map(field -> Arrays.asList(field.name(), field.type().copy(true).asSQLString()))
        .collect(Collectors.toList());
  }
}
