package dev.paimonscan.spark;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * The planner rules for tables of our catalogs. Spark finds this class through its service file; a
 * session that was made before the jar was added can name it in {@code spark.sql.extensions}.
 */
public final class SparkExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit>
    implements SparkSessionExtensionsProvider {
  /** Spark calls this. */
  public SparkExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectPlannerStrategy(session -> new ReplaceStrategy());
    SparkLine.injectScans(extensions);
    return BoxedUnit.UNIT;
  }

  /** By name, so that a session with no Paimon connector still starts. */
  static boolean isOurs(CatalogPlugin catalog) {
    return catalog.getClass().getName().startsWith("dev.paimonscan.spark.");
  }
}
