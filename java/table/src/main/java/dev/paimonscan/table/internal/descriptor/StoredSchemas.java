package dev.paimonscan.table.internal.descriptor;

import dev.paimonscan.compat.ReadInternals;
import java.util.Optional;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;

/** A branch's schema files. */
public final class StoredSchemas {
  private StoredSchemas() {}

  /** {@code null} if there is none. */
  public static TableSchema latest(FileStoreTable branch) {
    return ReadInternals.LATEST_SCHEMA
        .<Optional<TableSchema>>call(branch.schemaManager())
        .orElse(null);
  }

  /** {@code null} if there is no such file. */
  public static TableSchema find(FileStoreTable table, String branch, long id) {
    Object manager = ReadInternals.SCHEMAS_OF_BRANCH.call(table.schemaManager(), branch);
    boolean exists = ReadInternals.SCHEMA_EXISTS.<Boolean>call(manager, id);
    return exists ? ReadInternals.SCHEMA.call(manager, id) : null;
  }
}
