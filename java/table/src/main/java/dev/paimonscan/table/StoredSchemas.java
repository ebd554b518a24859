package dev.paimonscan.table;

import java.util.Optional;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;

/**
 * A branch's schema files. {@code SchemaManager} is a class up to Paimon 2.0 and then an interface,
 * so no call links with both.
 */
final class StoredSchemas {
  private StoredSchemas() {}

  static long latestId(FileStoreTable branch) {
    Optional<?> latest = (Optional<?>) Members.call(branch.schemaManager(), "latest");
    return (latest.isPresent() ? (TableSchema) latest.get() : branch.schema()).id();
  }

  /** {@code null} if there is no such file. */
  static TableSchema find(FileStoreTable branch, long id) {
    Object manager = branch.schemaManager();
    boolean exists = (Boolean) Members.callWith(manager, "schemaExists", long.class, id);
    return exists ? (TableSchema) Members.callWith(manager, "schema", long.class, id) : null;
  }
}
