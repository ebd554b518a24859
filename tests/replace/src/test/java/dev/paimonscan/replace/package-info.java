/**
 * The replace protocol with no engine, on each kind of catalog. These sources also run on Paimon
 * 0.9, with the Spark 3.5 tests; those that need 2.1 are under {@code src/paimon-2.1}.
 */
package dev.paimonscan.replace;
