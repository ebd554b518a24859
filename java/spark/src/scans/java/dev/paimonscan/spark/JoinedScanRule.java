package dev.paimonscan.spark;

import dev.paimonscan.compat.OwnOptions;
import org.apache.paimon.spark.SparkTable;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Makes a {@link JoinedTable} of each table below a join. No rule of ours can run between the
 * building of scans and the planning of dynamic pruning.
 */
final class JoinedScanRule extends Rule<LogicalPlan> {
  /** Otherwise only the tables of our own catalogs are read natively. */
  private final boolean inAnyCatalog;

  JoinedScanRule(boolean inAnyCatalog) {
    this.inAnyCatalog = inAnyCatalog;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // Without a broadcast to take the keys from, Spark would run the other side twice, or would
    // give up its bloom filter for nothing.
    boolean isFree =
        conf().dynamicPartitionPruningReuseBroadcastOnly()
            && conf().autoBroadcastJoinThreshold() >= conf().runtimeFilterCreationSideThreshold();
    return isFree && plan.exists(Join.class::isInstance) && NativeScan.isSwitchedOn(conf())
        ? rewrite(plan, false)
        : plan;
  }

  private LogicalPlan rewrite(LogicalPlan plan, boolean isJoined) {
    if (!(plan instanceof DataSourceV2Relation)) {
      return plan.mapChildren(child -> rewrite(child, isJoined || plan instanceof Join));
    }
    DataSourceV2Relation stock = (DataSourceV2Relation) plan;
    if (!isJoined
        || !(stock.table() instanceof SparkTable)
        || !(inAnyCatalog || stock.catalog().exists(Additions::isOurs))) {
      return plan;
    }
    SparkTable table = (SparkTable) stock.table();
    if (!OwnOptions.isOn(table.table().options(), OwnOptions.NATIVE_ENABLED, true)) {
      return plan;
    }
    DataSourceV2Relation joined =
        new DataSourceV2Relation(
            new JoinedTable(table),
            stock.output(),
            stock.catalog(),
            stock.identifier(),
            stock.options());
    joined.copyTagsFrom(stock);
    return joined;
  }
}
