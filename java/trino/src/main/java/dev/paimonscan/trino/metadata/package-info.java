/** What Trino's analyzer and optimizer ask of a table, and what they push into its scan. */
package dev.paimonscan.trino.metadata;
