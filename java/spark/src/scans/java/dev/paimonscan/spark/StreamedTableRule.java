package dev.paimonscan.spark;

import org.apache.paimon.spark.SparkTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;

/**
 * Makes a {@link StreamedTable} of each table that is read as a stream. That cannot wait for a
 * micro-batch's plan: Spark knows a stream by identity, and would report no rows for a wrapped one.
 */
final class StreamedTableRule extends Rule<LogicalPlan> {
  /** Otherwise only the tables of our own catalogs are read natively. */
  private final boolean inAnyCatalog;

  StreamedTableRule(boolean inAnyCatalog) {
    this.inAnyCatalog = inAnyCatalog;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.exists(this::isWanted) && NativeScan.isSwitchedOn(conf()) ? rewrite(plan) : plan;
  }

  private LogicalPlan rewrite(LogicalPlan plan) {
    if (!isWanted(plan)) {
      return plan.mapChildren(this::rewrite);
    }
    StreamingRelationV2 stock = (StreamingRelationV2) plan;
    StreamingRelationV2 streamed =
        new StreamingRelationV2(
            stock.source(),
            stock.sourceName(),
            new StreamedTable((SparkTable) stock.table()),
            stock.extraOptions(),
            stock.output(),
            stock.catalog(),
            stock.identifier(),
            stock.v1Relation());
    streamed.copyTagsFrom(stock);
    return streamed;
  }

  private boolean isWanted(LogicalPlan plan) {
    if (!(plan instanceof StreamingRelationV2)) {
      return false;
    }
    StreamingRelationV2 relation = (StreamingRelationV2) plan;
    return relation.table() instanceof SparkTable
        && !(relation.table() instanceof StreamedTable)
        && (inAnyCatalog || relation.catalog().exists(Additions::isOurs));
  }
}
