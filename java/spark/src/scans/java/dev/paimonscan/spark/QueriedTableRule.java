package dev.paimonscan.spark;

import dev.paimonscan.compat.OwnOptions;
import org.apache.paimon.spark.SparkTable;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Makes a {@link QueriedTable} of each table below a filter, an aggregate or a join. No rule of
 * ours can run between the building of scans and the use of their splits and runtime filters.
 */
final class QueriedTableRule extends Rule<LogicalPlan> {
  /** Otherwise only the tables of our own catalogs are read natively. */
  private final boolean inAnyCatalog;

  QueriedTableRule(boolean inAnyCatalog) {
    this.inAnyCatalog = inAnyCatalog;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.exists(node -> usesBounds(node) || node instanceof Join)
            && NativeScan.isSwitchedOn(conf())
        ? rewrite(plan, false, false)
        : plan;
  }

  private static boolean usesBounds(LogicalPlan plan) {
    return plan instanceof Filter || plan instanceof Aggregate;
  }

  /**
   * Without a broadcast to take them from, Spark would run the other side twice, or would give up
   * its bloom filter for nothing.
   */
  private boolean areJoinKeysFree() {
    return conf().dynamicPartitionPruningReuseBroadcastOnly()
        && conf().autoBroadcastJoinThreshold() >= conf().runtimeFilterCreationSideThreshold();
  }

  private LogicalPlan rewrite(LogicalPlan plan, boolean isBounded, boolean isJoined) {
    if (!(plan instanceof DataSourceV2Relation)) {
      return plan.mapChildren(
          child ->
              rewrite(
                  child,
                  isBounded || usesBounds(plan),
                  isJoined || plan instanceof Join && areJoinKeysFree()));
    }
    DataSourceV2Relation stock = (DataSourceV2Relation) plan;
    if (!isBounded && !isJoined
        || !(stock.table() instanceof SparkTable)
        || stock.table() instanceof QueriedTable
        || !(inAnyCatalog || stock.catalog().exists(Additions::isOurs))) {
      return plan;
    }
    SparkTable table = (SparkTable) stock.table();
    if (!OwnOptions.isOn(table.table().options(), OwnOptions.NATIVE_ENABLED, true)) {
      return plan;
    }
    DataSourceV2Relation queried =
        new DataSourceV2Relation(
            new QueriedTable(table, isJoined),
            stock.output(),
            stock.catalog(),
            stock.identifier(),
            stock.options());
    queried.copyTagsFrom(stock);
    return queried;
  }
}
