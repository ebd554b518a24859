/**
 * A read-only Trino connector. The coordinator loads tables in {@code catalog}, takes a query's
 * parts in {@code metadata} and makes splits in {@code planning}. Workers run {@code reading}.
 * {@code handles} holds what travels between the two, and {@code types} what both must agree on.
 */
package dev.paimonscan.trino;
