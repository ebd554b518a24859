package dev.paimonscan.write.internal.exact;

import java.util.Map;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.CoreOptions.ChangelogProducer;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;

/** The configurations that no writer can make exact, or that other jobs would undo. */
final class Refusals {
  private final FileStoreTable table;
  private final MergeRules rules;
  private final CoreOptions options;

  private Refusals(FileStoreTable table, MergeRules rules) {
    this.table = table;
    this.rules = rules;
    options = table.coreOptions();
  }

  static void check(FileStoreTable table, MergeRules rules) {
    Refusals refusals = new Refusals(table, rules);
    refusals.checkOrder();
    refusals.checkColumns();
    if (!rules.foldsEverything()) {
      refusals.checkCompaction(table.schemaManager().latest().get().options(), "stored options");
      refusals.checkCompaction(table.options(), "options of this job");
    }
  }

  private void checkOrder() {
    if (!options.sequenceField().isEmpty()) {
      throw refusal(
          "sequence.field puts a late record before those that a stored row has merged already",
          rules.aggregates ? "Remove it" : "Use a sequence group instead");
    }
    if (options.snapshotSequenceOrdering()) {
      throw refusal(
          "sequence.snapshot-ordering leaves the files of one commit in no order", "Remove it");
    }
    if (options.localMergeEnabled()) {
      throw refusal("local-merge-buffer-size merges records ahead of the writer", "Remove it");
    }
    if (options.bucket() == BucketMode.POSTPONE_BUCKET) {
      throw refusal(
          "bucket=-2 leaves the merging to a later job", "Use a fixed count, or bucket=-1");
    }
    if (rules.removesOnSequenceGroup && options.deletionVectorsEnabled()) {
      throw refusal(
          "deletion-vectors.enabled drops the deletes whose sequences"
              + " partial-update.remove-record-on-sequence-group must remember",
          "Use force-lookup=true instead of deletion vectors");
    }
    if (rules.retracts && options.changelogProducer() == ChangelogProducer.FULL_COMPACTION) {
      throw refusal(
          "changelog-producer=full-compaction drops the retractions that later records depend on",
          "Use changelog-producer=lookup, or ignore-delete=true if the input has no retractions");
    }
  }

  private void checkColumns() {
    for (Aggregate function : rules.functions.values()) {
      String chosen = function.option(options) + "=" + function.function;
      if (!rules.aggregates && function.keepsFirstNonNull()) {
        throw refusal(
            chosen + " has a state in a sequence group that one row cannot hold",
            "Use first_value, or another function");
      }
      if (!rules.aggregates || !rules.removesOnDelete) {
        continue;
      }
      if (function.keepsFirstNonNull() || function.is("first_value")) {
        throw refusal(
            chosen + " remembers a row that aggregation.remove-record-on-delete has removed",
            "Use another function, or remove that option");
      }
      if (!function.field.type().isNullable() && !function.function.startsWith("last_")) {
        throw refusal(
            "under aggregation.remove-record-on-delete, a delete's value of the NOT NULL column "
                + function.field.name()
                + " would count toward the next row",
            "Make the column nullable");
      }
    }
    if (!table.rowType().getBlobFieldIndices().isEmpty()) {
      throw refusal("a column of blob-field cannot be held back", "Store it as BYTES");
    }
  }

  /** Compaction is exact only from a key's oldest record on. */
  private void checkCompaction(Map<String, String> given, String which) {
    CoreOptions compaction = CoreOptions.fromMap(given);
    if (compaction.needLookup()) {
      return;
    }
    if (compaction.maxSizeAmplificationPercent() != 0) {
      throw refusal(
          "under the " + which + ", compaction may merge a key's newer records without its older",
          "Store force-lookup=true with ALTER TABLE, or"
              + " compaction.max-size-amplification-percent=0");
    }
    if (compaction.compactionForceUpLevel0()) {
      throw refusal(
          "compaction.force-up-level-0 in the " + which + " compacts the newest files alone",
          "Remove it, or store force-lookup=true");
    }
  }

  private IllegalArgumentException refusal(String reason, String remedy) {
    return new IllegalArgumentException(
        "Cannot write " + table.name() + " exactly: " + reason + ". " + remedy + ".");
  }
}
