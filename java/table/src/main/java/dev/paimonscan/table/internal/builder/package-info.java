/**
 * The state behind a {@code ReadBuilder}: the table taken apart, the query so far, and our options.
 * Start at {@code BuilderHandler}.
 */
package dev.paimonscan.table.internal.builder;
