/** Reads a split on a worker: natively, or else with Paimon's reader. */
package dev.paimonscan.trino.reading;
