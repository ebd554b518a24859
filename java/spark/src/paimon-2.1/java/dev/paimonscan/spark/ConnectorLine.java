package dev.paimonscan.spark;

import org.apache.paimon.spark.PaimonPartitionReaderFactory;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.spark.sql.execution.SparkPlan;

/** The calls that differ between the connectors that have native scans, for 2.1. */
final class ConnectorLine {
  static final String RELEASE = "V2_1";

  private ConnectorLine() {}

  /** The last argument of a scan's constructor. */
  static boolean grouping(PaimonScan scan) {
    return scan.preserveDataGrouping();
  }

  static PaimonPartitionReaderFactory withBuilder(
      PaimonPartitionReaderFactory readers, ReadBuilder builder) {
    return readers.copy(
        builder,
        readers.copy$default$2(),
        readers.copy$default$3(),
        readers.copy$default$4(),
        readers.copy$default$5());
  }

  /** This line has no rule that changes the scans of an adaptive plan. */
  static SparkPlan withFinalScans(SparkPlan plan) {
    return plan;
  }
}
