package dev.paimonscan.spark;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * The planner rules for the tables of our own catalogs. Spark finds this class through its service
 * file, unasked, so it leaves all else alone. It is no API.
 */
public final class CatalogExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit>
    implements SparkSessionExtensionsProvider {
  /** Spark calls this. */
  public CatalogExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (!Jar.mismatch().isPresent()) {
      inject(extensions, false);
    }
    if (Jar.whyNoWrites().isPresent()) {
      extensions.injectCheckRule(session -> CatalogExtensions::refuseCreateAsSelect);
    }
    return BoxedUnit.UNIT;
  }

  /**
   * Paimon's older planners would refuse it first, and with a message that misleads. The catalog is
   * told by its name, since its class cannot be loaded without a connector.
   */
  private static BoxedUnit refuseCreateAsSelect(LogicalPlan plan) {
    Object name = plan instanceof CreateTableAsSelect ? plan.productElement(0) : null;
    if (name instanceof ResolvedIdentifier
        && ((ResolvedIdentifier) name)
            .catalog()
            .getClass()
            .getName()
            .equals("dev.paimonscan.spark.SparkCatalog")) {
      throw Jar.refusal();
    }
    return BoxedUnit.UNIT;
  }

  static void inject(SparkSessionExtensions extensions, boolean scansInAnyCatalog) {
    if (!Jar.whyNoWrites().isPresent()) {
      ReplaceStrategy.inject(extensions);
      PathWrites.inject(extensions);
    }
    ScanRules.inject(extensions, scansInAnyCatalog);
  }
}
