package dev.paimonscan.write.replace.internal.job;

import dev.paimonscan.write.replace.internal.schemas.Pin;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;

/** Opens a job's table with no catalog behind it, so that nothing is told of what is done there. */
public final class Handles {
  /** What starts with one of these acts beyond the table's own files, or reads another branch. */
  private static final List<String> SIDE_EFFECTS =
      Arrays.asList(
          "commit.callback",
          "tag.",
          "metadata.iceberg.",
          "metastore.tag-to-partition",
          "partition.expiration-",
          "partition.mark-done-action",
          "partition.end-input-to-done",
          "partition.idle-time-",
          "visibility-callback.",
          "scan.fallback-",
          "scan.primary-branch",
          "consumer");

  private Handles() {}

  static TableSchema withoutSideEffects(TableSchema schema) {
    Map<String, String> options = Pin.removed(schema.options());
    options.keySet().removeIf(key -> SIDE_EFFECTS.stream().anyMatch(key::startsWith));
    return schema.copy(options);
  }

  /** The private branch, under the new definition. */
  public static FileStoreTable staged(Job job) {
    return open(job, job.stagingIo(), job.schema, "branch", job.name());
  }

  /** The main branch, under the new definition. */
  public static FileStoreTable asNew(Job job) {
    return open(job, job.recordingIo(), job.schema, "branch", "main");
  }

  /** The main branch, under the old definition. */
  public static FileStoreTable asOld(Job job, FileIO io) {
    TableSchema old = job.schemas.schema(job.oldSchemaId);
    return open(job, io, old, "snapshot.clean-empty-directories", "true");
  }

  private static FileStoreTable open(
      Job job, FileIO io, TableSchema schema, String key, String value) {
    Map<String, String> options = new HashMap<>(withoutSideEffects(schema).options());
    options.put(key, value);
    return FileStoreTableFactory.create(io, job.table.location(), schema.copy(options));
  }
}
