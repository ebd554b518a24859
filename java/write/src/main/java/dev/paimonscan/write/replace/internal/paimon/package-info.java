/**
 * The calls that differ between Paimon's releases, and copies of its table classes. Each folder
 * {@code src/paimon-*} adds its own {@code PaimonLine}.
 */
package dev.paimonscan.write.replace.internal.paimon;
