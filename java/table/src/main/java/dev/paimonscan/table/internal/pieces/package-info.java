/**
 * Cuts a large split into pieces, and finds a piece's rows with Paimon's reader. Start at {@code
 * Cutter}.
 */
package dev.paimonscan.table.internal.pieces;
