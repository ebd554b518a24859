/**
 * Turns splits into {@code RecordReader}s: native ones, or Paimon's when the library refuses. Start
 * at {@code NativeTableRead}.
 */
package dev.paimonscan.table.internal.reading;
