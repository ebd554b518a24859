package dev.paimonscan.spark;

import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy;
import scala.collection.immutable.List;

/** The calls that differ between Spark's lines, for 3.5. */
final class SparkLine {
  private SparkLine() {}

  static ExperimentalMethods experimental(SparkSession session) {
    return session.experimental();
  }

  static List<SparkPlan> planAsSpark(SparkSession session, LogicalPlan plan) {
    return new DataSourceV2Strategy(session).apply(plan).toList();
  }

  static void injectScans(SparkSessionExtensions extensions) {
    // Scans stay Paimon's: the native reader has the merge rules of releases from 1.3 on.
  }
}
