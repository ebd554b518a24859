package dev.paimonscan.spark;

import dev.paimonscan.compat.SparkInternals;
import java.util.Arrays;
import org.apache.paimon.spark.PaimonScan;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.KeyGroupedPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.exchange.Exchange;

/** Gives each scan of a Paimon table a wrapper that reads natively, or says why not. */
final class NativeScanRule extends Rule<SparkPlan> {
  /** Otherwise only the tables of our own catalogs are read natively. */
  private final boolean inAnyCatalog;

  /** Whether it runs on a whole adaptive plan, before that is cut into stages. */
  private final boolean preparesStages;

  NativeScanRule(boolean inAnyCatalog, boolean preparesStages) {
    this.inAnyCatalog = inAnyCatalog;
    this.preparesStages = preparesStages;
  }

  @Override
  public SparkPlan apply(SparkPlan given) {
    if (!given.exists(node -> isWanted(node, given))) {
      return given;
    }
    SparkPlan plan = preparesStages ? ConnectorLine.withFinalScans(given) : given;
    return wrap(plan, plan, plan.exists(this::namesFiles), false);
  }

  /** {@code isPlaced} if an operator above counts on which rows are in one task. */
  private SparkPlan wrap(SparkPlan plan, SparkPlan whole, boolean namesFiles, boolean isPlaced) {
    if (!isWanted(plan, whole)) {
      boolean areChildrenPlaced =
          isPlaced && !(plan instanceof Exchange)
              || !plan.requiredChildDistribution().forall(UnspecifiedDistribution$.MODULE$::equals);
      return plan.mapChildren(child -> wrap(child, whole, namesFiles, areChildrenPlaced));
    }
    BatchScanExec stock = (BatchScanExec) plan;
    PaimonScan paimons = (PaimonScan) stock.scan();
    String objection =
        (namesFiles || NativeScan.readsMetadata(paimons)) && changesRows(stock)
            ? "it finds the rows that an UPDATE, DELETE or MERGE changes"
            : null;
    boolean mayCut = !isPlaced || !(stock.outputPartitioning() instanceof KeyGroupedPartitioning);
    NativeScan scan = new NativeScan(paimons, null, conf(), namesFiles, objection, mayCut);
    BatchScanExec wrapped =
        new BatchScanExec(
            stock.output(),
            scan,
            stock.runtimeFilters(),
            stock.ordering(),
            stock.table(),
            scan.isCut ? SparkLine.noGrouping() : stock.spjParams());
    wrapped.copyTagsFrom(stock);
    return wrapped;
  }

  /** Paimon's own commands run queries that look like any other, so only the stack tells. */
  private static boolean changesRows(BatchScanExec scan) {
    return scan.table() instanceof RowLevelOperationTable
        || Arrays.stream(new Throwable().getStackTrace())
            .anyMatch(frame -> SparkInternals.ROW_LEVEL_COMMANDS.contains(frame.getClassName()));
  }

  /** The scans that UPDATE, DELETE and MERGE rewrite files from are of other classes. */
  private boolean isWanted(SparkPlan plan, SparkPlan whole) {
    Scan scan = plan instanceof BatchScanExec ? ((BatchScanExec) plan).scan() : null;
    // Any node's link will do, since the scan of a bucketed join has lost its own.
    return scan instanceof PaimonScan
        && (inAnyCatalog
            || whole.exists(
                any ->
                    any.logicalLink().exists(link -> link.exists(part -> isFromOurs(part, scan)))));
  }

  /** By the table, since Paimon's planner copies a scan to push the keys of a map into it. */
  private static boolean isFromOurs(LogicalPlan plan, Scan scan) {
    if (!(plan instanceof DataSourceV2ScanRelation)) {
      return false;
    }
    DataSourceV2ScanRelation logical = (DataSourceV2ScanRelation) plan;
    return logical.scan() instanceof PaimonScan
        && ((PaimonScan) logical.scan()).table() == ((PaimonScan) scan).table()
        && logical.relation().catalog().exists(Additions::isOurs);
  }

  private boolean namesFiles(SparkPlan plan) {
    return plan.expressions().exists(root -> root.exists(NativeScanRule::namesFile));
  }

  private static boolean namesFile(Expression expression) {
    return expression instanceof InputFileName
        || expression instanceof InputFileBlockStart
        || expression instanceof InputFileBlockLength;
  }
}
