package dev.paimonscan.spark;

import dev.paimonscan.compat.ReadInternals;
import dev.paimonscan.compat.SparkInternals;
import java.util.Optional;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Gives a session the planner rules of native scans. */
final class ScanRules {
  private ScanRules() {}

  static void inject(SparkSessionExtensions extensions, boolean inAnyCatalog) {
    Optional<String> mismatch = Jar.mismatch(SparkInternals.SCANS, ReadInternals.READS);
    if (mismatch.isPresent()) {
      Jar.warn("Paimon's reader reads all tables", mismatch.get());
      return;
    }
    extensions.injectPostHocResolutionRule(session -> new StreamedTableRule(inAnyCatalog));
    extensions.injectPreCBORule(session -> new QueriedTableRule(inAnyCatalog));
    // An adaptive plan meets columnar rules only stage by stage, too late for EXPLAIN.
    extensions.injectQueryStagePrepRule(session -> new NativeScanRule(inAnyCatalog, true));
    extensions.injectColumnar(
        session ->
            new ColumnarRule() {
              @Override
              public Rule<SparkPlan> preColumnarTransitions() {
                return new NativeScanRule(inAnyCatalog, false);
              }
            });
  }
}
