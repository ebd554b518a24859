package dev.paimonscan.write.internal;

import dev.paimonscan.compat.WriteInternals;
import dev.paimonscan.write.internal.buckets.BucketLayout;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;

/** All that an engine calls to get exact merges and safe bucket counts. */
public final class SafeWrites {
  private SafeWrites() {}

  /**
   * The schema with the options that a new table should store. It is for CREATE and REPLACE, and
   * not for a table that will receive another's files, which lookup compaction would misread.
   */
  public static Schema forCreate(Catalog catalog, Schema schema) {
    Map<String, String> options = new HashMap<>(schema.options());
    options.putAll(StoredOptions.atCreate(catalog, schema));
    return new Schema(
        schema.fields(), schema.partitionKeys(), schema.primaryKeys(), options, schema.comment());
  }

  /**
   * The changes of an ALTER TABLE, with those that make them safe.
   *
   * @throws IllegalArgumentException if they would cost the table rows
   */
  public static List<SchemaChange> forAlter(Table table, List<SchemaChange> changes) {
    return table instanceof FileStoreTable
        ? StoredOptions.atAlter((FileStoreTable) table, changes)
        : changes;
  }

  /** The same for a table that is loaded only if that matters, and that may not exist. */
  public static List<SchemaChange> forAlter(
      Catalog catalog, Identifier name, List<SchemaChange> changes) {
    if (!StoredOptions.mayMatter(changes)) {
      return changes;
    }
    try {
      return forAlter(catalog.getTable(name), changes);
    } catch (Catalog.TableNotExistException leftToTheCatalog) {
      return changes;
    }
  }

  /**
   * The table with our writers and committers, which is all that a compaction or a rescale needs.
   * This reads nothing and refuses nothing, and options may still be changed on the result.
   */
  public static <T extends Table> T decorate(T table) {
    return change(table, UnaryOperator.identity());
  }

  /**
   * The decorated table for a statement that writes rows. It has read its partitions' counts;
   * without them, a row of a partition whose count is not the table's is refused.
   */
  public static <T extends Table> T withCounts(T table) {
    return change(table, SafeTable::withCounts);
  }

  /**
   * Throws now what a writer would throw in a task, which might then restart for ever.
   *
   * @throws IllegalArgumentException if the table cannot be written exactly
   */
  public static void check(Table table) {
    if (needsDecoration(table)) {
      SafeTable.check((FileStoreTable) table);
    }
  }

  /** The counts that the writers of a decorated table of fixed buckets hash with. */
  public static BucketLayout layoutOf(FileStoreTable table) {
    return table instanceof SafeTable
        ? ((SafeTable) table).layout()
        : layoutOf(WriteInternals.WRAPPED.get(table));
  }

  private static boolean needsDecoration(Table table) {
    return table instanceof FileStoreTable
        && (!table.primaryKeys().isEmpty() || ((FileStoreTable) table).coreOptions().bucket() > 0);
  }

  @SuppressWarnings("unchecked") // Callers name one of Paimon's interfaces.
  private static <T extends Table> T change(T table, UnaryOperator<SafeTable> change) {
    if (!needsDecoration(table)) {
      return table;
    }
    FileStoreTable data = (FileStoreTable) table;
    // Paimon tells a table with a fallback branch by its class, so ours goes inside.
    if (data instanceof FallbackReadFileStoreTable
        && !WriteInternals.FEATURE.mismatch().isPresent()) {
      FileStoreTable copy = data.copyWithoutTimeTravel(Collections.emptyMap());
      FileStoreTable written = WriteInternals.WRAPPED.get(copy);
      WriteInternals.WRAPPED.set(copy, change(written, change));
      return (T) copy;
    }
    return (T) change.apply(data instanceof SafeTable ? (SafeTable) data : new SafeTable(data));
  }
}
