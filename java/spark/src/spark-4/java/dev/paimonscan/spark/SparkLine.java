package dev.paimonscan.spark;

import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy;
import scala.collection.immutable.List;

/** The calls that differ between Spark's lines, for 4.0. */
final class SparkLine {
  private SparkLine() {}

  static ExperimentalMethods experimental(SparkSession session) {
    return classic(session).experimental();
  }

  static List<SparkPlan> planAsSpark(SparkSession session, LogicalPlan plan) {
    return new DataSourceV2Strategy(classic(session)).apply(plan).toList();
  }

  static void injectScans(SparkSessionExtensions extensions) {
    // An adaptive plan meets columnar rules only stage by stage, too late for EXPLAIN.
    extensions.injectQueryStagePrepRule(session -> new NativeScanRule());
    extensions.injectColumnar(
        session ->
            new ColumnarRule() {
              @Override
              public Rule<SparkPlan> preColumnarTransitions() {
                return new NativeScanRule();
              }
            });
  }

  private static org.apache.spark.sql.classic.SparkSession classic(SparkSession session) {
    return (org.apache.spark.sql.classic.SparkSession) session;
  }
}
