package dev.paimonscan.write.replace;

import dev.paimonscan.write.replace.internal.job.Job;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import dev.paimonscan.write.replace.internal.schemas.Pins;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.paimon.Snapshot;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;

/** A table from one replace to the next: what a handle was loaded under, and must keep to. */
final class Generation implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The handle as the catalog made it, without wrappers. */
  final FileStoreTable stock;

  private final Marks marks;

  Generation(FileStoreTable stock, Marks marks) {
    this.stock = stock;
    this.marks = marks;
  }

  /** The pin that has ended this generation or is about to, or {@code null}. */
  TableSchema end() {
    return Pins.after(schemas(), stock.schema().id());
  }

  /** The latest snapshot of this generation, or {@code null} if it has none. */
  Snapshot latest() {
    Snapshot latest = stock.snapshotManager().latestSnapshot();
    if (latest == null) {
      return null;
    }
    if (latest.schemaId() > stock.schema().id() || latest.commitUser().startsWith(Job.PREFIX)) {
      TableSchema pin = end();
      if (pin != null) {
        return lastBefore(pin);
      }
    }
    if (Pin.job(stock.options()) == null && follows(latest)) {
      throw rolledBack();
    }
    return latest;
  }

  /** The last snapshot of the table that this pin replaced, or {@code null} if it had none. */
  private Snapshot lastBefore(TableSchema pin) {
    long id = Pin.lastOldSnapshot(pin.options());
    if (id == 0) {
      return null;
    }
    Snapshot last =
        stock.snapshotManager().snapshotExists(id) ? stock.snapshotManager().snapshot(id) : null;
    // A rollback may have freed the id for a later generation.
    if (last == null || last.schemaId() >= pin.id()) {
      throw replaced();
    }
    return last;
  }

  /** Throws unless the table is still of this generation. */
  void checkCurrent() {
    if (end() != null) {
      throw isRolledBackTo() ? rolledBack() : replaced();
    }
    if (stock.schema().id() > 1 && isWithdrawn()) {
      throw replaced();
    }
  }

  /** The same for a writer, which must not outlast the rows that it numbered its own after. */
  void checkWritable() {
    checkCurrent();
    if (marks.showNewDefinition()) {
      // It throws after a rollback across the replace.
      latest();
    }
    if (!stock.primaryKeys().isEmpty() && Marks.of(stock).showNewRowsSince(marks)) {
      throw replaced();
    }
  }

  /** Throws unless this handle may roll back or fast-forward at all. */
  void checkOwnsHistory() {
    if (Pin.job(stock.options()) != null) {
      throw new IllegalStateException(
          stock.name() + " is being replaced. Try again, or run recover");
    }
    if (!isRolledBackTo()) {
      checkCurrent();
    }
  }

  /** Whether the snapshot is of an earlier generation. */
  boolean follows(Snapshot snapshot) {
    long own = stock.schema().id();
    return snapshot.schemaId() < own && Pins.separate(schemas(), snapshot.schemaId(), own);
  }

  /** Whether a fast-forward or a rollback of schemas has removed the handle's definition. */
  boolean isWithdrawn() {
    TableSchema own = stock.schema();
    return !schemas().schemaExists(own.id()) || !ids(schemas().schema(own.id())).equals(ids(own));
  }

  IllegalStateException replaced() {
    return new IllegalStateException(
        stock.name() + " was replaced after it was loaded. Load it again, or run the query again");
  }

  /** Whether stock Paimon has taken the rows back to this generation, and left the later schema. */
  private boolean isRolledBackTo() {
    TableSchema stored = schemas().latest().get();
    Snapshot latest = stock.snapshotManager().latestSnapshot();
    return latest != null
        && Pin.job(stored.options()) == null
        && Pins.separate(schemas(), latest.schemaId(), stored.id())
        && !Pins.separate(schemas(), latest.schemaId(), stock.schema().id());
  }

  private IllegalStateException rolledBack() {
    return new IllegalStateException(
        stock.name()
            + " was rolled back to before a replace, and still has the newer definition. "
            + (marks.showNewDefinition() ? "Load" : "Run recover and load")
            + " it again to read the old table. To write, replace it with a query of itself");
  }

  private static List<Integer> ids(TableSchema schema) {
    return schema.fields().stream().map(DataField::id).collect(Collectors.toList());
  }

  private SchemaManager schemas() {
    return PaimonLine.schemas(stock);
  }
}
