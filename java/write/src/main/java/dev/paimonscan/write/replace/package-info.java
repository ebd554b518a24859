/**
 * Replaces a table's definition and rows so that a failure at any point leaves all of the old table
 * or all of the new one. Start at {@link dev.paimonscan.write.replace.StagedReplace}; the protocol
 * is in docs/replace.md, and its steps are in the packages under {@code internal}.
 *
 * <p>The API is {@code StagedReplace}, {@code Recovery} and {@code ReplaceSafeTables}. The other
 * classes here make up the table handles that those return. Engines serialize such handles, so
 * their classes keep their names and this package.
 */
package dev.paimonscan.write.replace;
