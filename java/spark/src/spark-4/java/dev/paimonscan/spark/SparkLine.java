package dev.paimonscan.spark;

import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy;
import org.apache.spark.sql.execution.datasources.v2.StoragePartitionJoinParams;
import org.apache.spark.unsafe.types.VariantVal;
import scala.Option;
import scala.collection.immutable.List;

/** The calls that differ between Spark's lines, for 4.0. */
final class SparkLine {
  static final String LINE = "4.0";

  private SparkLine() {}

  static ExperimentalMethods experimental(SparkSession session) {
    return classic(session).experimental();
  }

  static List<SparkPlan> planAsSpark(SparkSession session, LogicalPlan plan) {
    return new DataSourceV2Strategy(classic(session)).apply(plan).toList();
  }

  static StoragePartitionJoinParams noGrouping() {
    return new StoragePartitionJoinParams(
        Option.empty(), Option.empty(), Option.empty(), Option.empty(), false, false);
  }

  /** A variant's value and metadata. */
  static InternalRow variantParts(SpecializedGetters holder, int place) {
    VariantVal variant = holder.getVariant(place);
    return new GenericInternalRow(new Object[] {variant.getValue(), variant.getMetadata()});
  }

  private static org.apache.spark.sql.classic.SparkSession classic(SparkSession session) {
    return (org.apache.spark.sql.classic.SparkSession) session;
  }
}
