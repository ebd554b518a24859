package dev.paimonscan.write.replace;

import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import dev.paimonscan.write.replace.internal.schemas.Pins;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.paimon.Snapshot;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Refuses the ways back that would pair old rows with a new definition. A target that does not
 * exist passes, so that Paimon says so in its own words.
 */
final class Rollbacks {
  private final Generation generation;
  private final FileStoreTable table;

  Rollbacks(Generation generation) {
    this.generation = generation;
    table = generation.stock;
  }

  void checkSnapshot(long id) {
    SnapshotManager snapshots = table.snapshotManager();
    if (snapshots.snapshotExists(id)) {
      check(snapshots.snapshot(id));
    } else {
      checkTags((tagged, names) -> tagged.id() == id);
    }
  }

  void checkTag(String name) {
    checkTags((tagged, names) -> names.contains(name));
  }

  /** Paimon itself refuses to remove a schema that a snapshot names. */
  void checkSchema(long id) {
    generation.checkOwnsHistory();
    SchemaManager schemas = PaimonLine.schemas(table);
    if (schemas.schemaExists(id) && Pin.job(schemas.schema(id).options()) != null) {
      throw new UnsupportedOperationException(
          "Cannot roll " + table.name() + " back to schema " + id + ", a step within a replace");
    }
  }

  /** On storage, a branch brings its own definition back. A catalog server keeps the newer one. */
  void checkFastForward(String branch) {
    generation.checkOwnsHistory();
    if (!PaimonLine.isServed(table)) {
      return;
    }
    SchemaManager main = PaimonLine.schemas(table);
    List<TableSchema> brought = main.copyWithBranch(branch).listAll();
    for (TableSchema pin = Pins.after(main, 0); pin != null; pin = Pins.after(main, pin.id())) {
      if (!brought.isEmpty() && !brought.contains(pin)) {
        throw refusal("fast-forward " + table.name() + " to the branch " + branch);
      }
    }
  }

  /** For a rollback that comes as a commit. */
  void checkCommitted(Snapshot snapshot) {
    if (generation.follows(snapshot)) {
      throw refusal("roll " + table.name() + " back to that snapshot");
    }
  }

  private void check(Snapshot target) {
    generation.checkOwnsHistory();
    if (generation.follows(target)) {
      throw refusal("roll " + table.name() + " back to snapshot " + target.id());
    }
  }

  private void checkTags(BiPredicate<Snapshot, List<String>> chosen) {
    table
        .tagManager()
        .tags()
        .forEach(
            (tagged, names) -> {
              if (chosen.test(tagged, names)) {
                check(tagged);
              }
            });
  }

  private static UnsupportedOperationException refusal(String deed) {
    return new UnsupportedOperationException(
        "Cannot "
            + deed
            + ", which is from before a replace: its rows would be read through the new columns."
            + " Replace the table with a query of those rows instead");
  }
}
