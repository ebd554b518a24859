/**
 * Replaces a table's definition and rows so that a failure at any point leaves all of the old table
 * or all of the new one. Start at {@link dev.paimonscan.write.replace.StagedReplace}; the protocol
 * is in docs/replace.md. The classes under {@code src/paimon-*} hold what differs between Paimon's
 * lines.
 */
package dev.paimonscan.write.replace;
