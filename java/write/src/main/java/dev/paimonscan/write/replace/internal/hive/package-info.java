/**
 * A replace in a Hive metastore: its lock, the swap of the table's entry, and the journal that can
 * undo the swap. Start at {@code HiveHost}.
 */
package dev.paimonscan.write.replace.internal.hive;
