/**
 * Batches as Arrow Java vectors, for hosts that have {@code arrow-c-data} on their class path. Wrap
 * a scan in a {@link dev.paimonscan.arrow.ScanArrowReader}.
 */
package dev.paimonscan.arrow;
