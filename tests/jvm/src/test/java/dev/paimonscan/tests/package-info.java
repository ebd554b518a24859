/**
 * Tests of the facade from end to end: Paimon Java writes a {@link
 * dev.paimonscan.tests.WrittenTable}, the native library reads it, and Arrow Java imports the
 * batches. Paimon Java's own reader gives the expected rows.
 */
package dev.paimonscan.tests;
