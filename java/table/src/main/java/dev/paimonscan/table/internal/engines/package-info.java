/** What the adapters for Spark, Flink and Trino need beyond the public API. */
package dev.paimonscan.table.internal.engines;
