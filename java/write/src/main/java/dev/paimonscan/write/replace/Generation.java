package dev.paimonscan.write.replace;

import java.util.HashMap;
import java.util.Map;
import org.apache.paimon.Snapshot;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;

/** Tells whether a new definition has replaced the one that a schema id stands for. */
final class Generation {
  private Generation() {}

  /** The pin of the first replace after this schema, or {@code null} if there was none. */
  static TableSchema pinAfter(SchemaManager schemas, long schemaId) {
    for (long id = schemaId + 1; schemas.schemaExists(id); id++) {
      TableSchema schema = schemas.schema(id);
      // A pin to the old rows that is lifted again, or followed by the new one, decides nothing.
      if (Pin.isToNewRows(schema.options()) && !isSameJob(schemas, schemaId, schema)
          || Pin.job(schema.options()) != null
              && !Pin.isToNewRows(schema.options())
              && !schemas.schemaExists(id + 1)) {
        return schema;
      }
    }
    return null;
  }

  /** A stock ALTER of a pinned table carries the pin into the next schema. */
  private static boolean isSameJob(SchemaManager schemas, long schemaId, TableSchema later) {
    Map<String, String> own = schemas.schema(schemaId).options();
    return Pin.isToNewRows(own) && Pin.job(own).equals(Pin.job(later.options()));
  }

  /** The last snapshot of the table that this pin replaced, or {@code null} if it had none. */
  static Snapshot lastBefore(TableSchema pin, FileStoreTable table) {
    long id = Pin.lastOldSnapshot(pin.options());
    if (id == 0) {
      return null;
    }
    if (!table.snapshotManager().snapshotExists(id)) {
      throw replaced(table);
    }
    return table.snapshotManager().snapshot(id);
  }

  static IllegalStateException replaced(FileStoreTable table) {
    return new IllegalStateException(
        table.name() + " was replaced after it was loaded. Load it again, or run the query again");
  }

  /**
   * The table at the snapshot or tag that the options name, if a replace lies between then and now
   * or is under way; otherwise {@code null}. Paimon would pair the old columns with today's
   * options.
   */
  static FileStoreTable travel(FileStoreTable table, Map<String, String> travel) {
    Snapshot snapshot = PaimonLine.travel(table, travel);
    if (snapshot == null
        || Pin.job(table.options()) == null
            && pinAfter(PaimonLine.schemas(table), snapshot.schemaId()) == null) {
      return null;
    }
    TableSchema own = PaimonLine.schemas(table).schema(snapshot.schemaId());
    Map<String, String> options = Pin.removed(own.options());
    Map<String, String> stored = PaimonLine.schemas(table).latest().get().options();
    Map<String, String> current = new HashMap<>(Pin.removed(table.options()));
    current.forEach(
        (key, value) -> {
          // What the session sets still holds, and so do today's access rules.
          if (!value.equals(stored.get(key)) || key.equals("query-auth.enabled")) {
            options.put(key, value);
          }
        });
    return table.copy(own.copy(options)).copy(travel);
  }
}
