/**
 * The adapter between Paimon's Java API and the native reader, for Paimon 1.3 to 2.1.
 *
 * <p>An engine that reads {@code InternalRow}s starts at {@link
 * dev.paimonscan.table.NativeReadBuilder}. A coordinator whose workers have no Paimon class starts
 * at {@link dev.paimonscan.table.ScanPlan}. Planning stays Paimon's own, through the live catalog,
 * so what the catalog publishes and refuses holds for both. The rest is in {@code internal}.
 */
package dev.paimonscan.table;
