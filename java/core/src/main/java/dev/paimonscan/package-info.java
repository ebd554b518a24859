/**
 * The worker's facade: it reads splits of a Paimon table as Arrow C data batches, and needs no
 * other library. Parse a {@link dev.paimonscan.Descriptor} once, ask it whether a split is
 * readable, and open a {@link dev.paimonscan.Scan} for each list of splits. Every failure is a
 * {@link dev.paimonscan.ScanException}.
 */
package dev.paimonscan;
