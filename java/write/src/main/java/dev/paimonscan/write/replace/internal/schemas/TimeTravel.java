package dev.paimonscan.write.replace.internal.schemas;

import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import java.util.HashMap;
import java.util.Map;
import org.apache.paimon.Snapshot;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;

/** Reads the far side of a replace. Paimon would pair the columns of then with today's options. */
public final class TimeTravel {
  private TimeTravel() {}

  /**
   * The copy of the table with these options, if they name a snapshot or tag, and a replace lies
   * after that or the handle, or is under way; otherwise {@code null}.
   */
  public static FileStoreTable across(FileStoreTable table, Map<String, String> options) {
    // Engines hand the table's own options back with theirs.
    Map<String, String> given = new HashMap<>(options);
    given.entrySet().removeAll(table.options().entrySet());
    Map<String, String> stated = new HashMap<>(options);
    stated.values().removeIf(value -> value == null);
    if (Pin.job(table.options()) != null) {
      stated.keySet().retainAll(given.keySet());
    }
    if (stated.keySet().stream().noneMatch(Definition.TRAVEL::contains)) {
      return null;
    }
    Snapshot snapshot = find(table, stated);
    SchemaManager schemas = PaimonLine.schemas(table);
    if (snapshot == null
        || Pin.job(table.options()) == null
            && Pins.after(schemas, Math.min(snapshot.schemaId(), table.schema().id())) == null) {
      return null;
    }
    return table.copy(definition(table, snapshot)).copy(given);
  }

  /** The definition that this snapshot was written under, with what the session has set. */
  public static TableSchema definition(FileStoreTable table, Snapshot snapshot) {
    SchemaManager schemas = PaimonLine.schemas(table);
    TableSchema then = schemas.schema(snapshot.schemaId());
    Map<String, String> options = Pin.removed(then.options());
    Map<String, String> session = Pin.removed(table.options());
    session.entrySet().removeAll(schemas.schema(table.schema().id()).options().entrySet());
    session.entrySet().removeAll(schemas.latest().get().options().entrySet());
    options.putAll(session);
    // Today's access rules hold too.
    options.compute("query-auth.enabled", (key, old) -> table.options().getOrDefault(key, old));
    return then.copy(options);
  }

  private static Snapshot find(FileStoreTable table, Map<String, String> options) {
    try {
      return PaimonLine.travel(table, options);
    } catch (RuntimeException noSuchVersion) {
      // Paimon's copy passes over that too: a stream may start at a snapshot that is yet to come.
      return null;
    }
  }
}
