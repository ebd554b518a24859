package dev.paimonscan.spark;

import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy;
import org.apache.spark.sql.execution.datasources.v2.StoragePartitionJoinParams;
import scala.Option;
import scala.collection.immutable.List;

/** The calls that differ between Spark's lines, for 3.5. */
final class SparkLine {
  static final String LINE = "3.5";

  private SparkLine() {}

  static ExperimentalMethods experimental(SparkSession session) {
    return session.experimental();
  }

  static List<SparkPlan> planAsSpark(SparkSession session, LogicalPlan plan) {
    return new DataSourceV2Strategy(session).apply(plan).toList();
  }

  static StoragePartitionJoinParams noGrouping() {
    return new StoragePartitionJoinParams(Option.empty(), Option.empty(), false, false);
  }

  static InternalRow variantParts(SpecializedGetters holder, int place) {
    throw new UnsupportedOperationException("Spark 3.5 has no variant type");
  }
}
