/**
 * Spark catalogs whose REPLACE TABLE cannot lose the table, and whose scans are native on Spark 4.
 * Start at {@link dev.paimonscan.spark.SparkCatalog}. The folders {@code src/spark-*} and {@code
 * src/paimon-*} hold what differs between the lines of either.
 */
package dev.paimonscan.spark;
