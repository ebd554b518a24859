/** Paimon's row interfaces over a batch that was copied to the heap. Start at {@code HeapRow}. */
package dev.paimonscan.table.internal.rows;
