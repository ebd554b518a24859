package dev.paimonscan.write.replace;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.paimon.schema.TableSchema;

/** How far the new table is from the old one. The names are stored in journals. */
enum Change {
  /** The definition is the same, so one snapshot publishes the rows. */
  ROWS,
  /** The definition differs, but it still finds the old files. */
  DEFINITION,
  /** The new definition would look for the old files in wrong places, so history ends. */
  LAYOUT;

  private static final List<String> PATH_OPTIONS =
      Arrays.asList(
          "partition.default-name",
          "partition.legacy-name",
          "data-file.path-directory",
          "index-file-in-data-file-dir",
          "manifest.format");

  static Change between(TableSchema old, TableSchema next) {
    if (!partitioning(old).equals(partitioning(next))
        || PATH_OPTIONS.stream()
            .anyMatch(key -> !Objects.equals(old.options().get(key), next.options().get(key)))) {
      return LAYOUT;
    }
    boolean same =
        old.fields().equals(next.fields())
            && old.primaryKeys().equals(next.primaryKeys())
            && old.options().equals(next.options())
            && Objects.equals(old.comment(), next.comment());
    return same ? ROWS : DEFINITION;
  }

  private static List<List<String>> partitioning(TableSchema schema) {
    return schema.logicalPartitionType().getFields().stream()
        .map(field -> Arrays.asList(field.name(), field.type().copy(true).asSQLString()))
        .collect(Collectors.toList());
  }
}
