package dev.paimonscan.spark;

import org.apache.spark.sql.SparkSessionExtensions;

/** A write by path cannot name a catalog in Paimon 0.9, so it stays Paimon's. */
final class PathWrites {
  private PathWrites() {}

  static void inject(SparkSessionExtensions extensions) {}
}
