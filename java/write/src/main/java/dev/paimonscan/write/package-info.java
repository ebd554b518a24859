/**
 * Safe writes on unmodified Paimon jars, with no engine: {@link
 * dev.paimonscan.write.ExactWriteBuilder} here, and the replace of a table in the package beneath.
 */
package dev.paimonscan.write;
