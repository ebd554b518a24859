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

  /** {@code null} if there is none. */
  static TableSchema latest(FileStoreTable branch) {
    return (TableSchema)
        ((Optional<?>) Members.call(branch.schemaManager(), "latest")).orElse(null);
  }

  /** {@code null} if there is no such file. */
  static TableSchema find(FileStoreTable table, String branch, long id) {
    Object manager =
        Members.callWith(table.schemaManager(), "copyWithBranch", String.class, branch);
    boolean exists = (Boolean) Members.callWith(manager, "schemaExists", long.class, id);
    return exists ? (TableSchema) Members.callWith(manager, "schema", long.class, id) : null;
  }
}
