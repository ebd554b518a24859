package dev.paimonscan.spark;

import org.apache.paimon.spark.PaimonPartitionReaderFactory;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.execution.adaptive.DisableUnnecessaryPaimonBucketedScan;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.spark.sql.execution.SparkPlan;

/** The calls that differ between the connectors that have native scans, for 2.0. */
final class ConnectorLine {
  static final String RELEASE = "V2_0";

  private ConnectorLine() {}

  /** The last argument of a scan's constructor. */
  static boolean grouping(PaimonScan scan) {
    return scan.bucketedScanDisabled();
  }

  static PaimonPartitionReaderFactory withBuilder(
      PaimonPartitionReaderFactory readers, ReadBuilder builder) {
    return readers.copy(builder, readers.copy$default$2(), readers.copy$default$3());
  }

  /** Paimon's rule for adaptive plans may run after ours, and does not know a wrapped scan. */
  static SparkPlan withFinalScans(SparkPlan plan) {
    return DisableUnnecessaryPaimonBucketedScan.apply(plan);
  }
}
