package dev.paimonscan.spark;

import org.apache.spark.sql.SparkSessionExtensions;

/** The library does not know the read rules of Paimon 0.9, so this build has no native scans. */
final class ScanRules {
  private ScanRules() {}

  static void inject(SparkSessionExtensions extensions, boolean inAnyCatalog) {
    if (inAnyCatalog) {
      Jar.warn(
          "Paimon's reader reads all tables",
          "native scans need Paimon 2.0 or later, and this jar was built for 0.9");
    }
  }
}
