package dev.paimonscan.write.replace.internal.schemas;

import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.schema.TableSchema;

/**
 * Finds the replaces in a table's schemas. Each has left a run of schemas with its pin, to which a
 * stock ALTER may have added. The run's last schema says whether the new definition stayed.
 */
public final class Pins {
  private Pins() {}

  /**
   * The pin of the first replace after this schema, or {@code null} if there was none. A replace
   * that is still being published counts, and one that was taken back does not.
   */
  public static TableSchema after(SchemaManager schemas, long schemaId) {
    return after(schemas, schemaId, Long.MAX_VALUE);
  }

  /** Whether a new definition lies between the two schemas, whichever is the earlier. */
  public static boolean separate(SchemaManager schemas, long one, long other) {
    long later = Math.max(one, other);
    TableSchema pin = after(schemas, Math.min(one, other), later);
    return pin != null && Pin.isToNewRows(pin.options()) && pin.id() <= later;
  }

  private static TableSchema after(SchemaManager schemas, long from, long until) {
    TableSchema pin = null;
    for (long id = from + 1; (id <= until || pin != null) && schemas.schemaExists(id); id++) {
      TableSchema schema = schemas.schema(id);
      String job = Pin.job(schema.options());
      if (pin != null && Pin.isToNewRows(pin.options())) {
        if (!Pin.job(pin.options()).equals(job)) {
          return pin;
        }
        pin = Pin.isToNewRows(schema.options()) ? pin : schema;
      } else {
        pin = job == null || isNewDefinitionOf(job, schemas.schema(from)) ? null : schema;
      }
    }
    return pin;
  }

  private static boolean isNewDefinitionOf(String job, TableSchema schema) {
    return Pin.isToNewRows(schema.options()) && job.equals(Pin.job(schema.options()));
  }
}
