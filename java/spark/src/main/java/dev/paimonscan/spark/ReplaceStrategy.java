package dev.paimonscan.spark;

import dev.paimonscan.compat.Reach;
import dev.paimonscan.compat.SparkInternals;
import java.util.Arrays;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.Product;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.List;
import scala.collection.immutable.List$;
import scala.collection.immutable.Map;

/**
 * Has Spark plan its own atomic replace on our catalogs. Paimon's strategy, which this precedes,
 * would drop the table first whenever the partitioning changes.
 */
final class ReplaceStrategy extends SparkStrategy {
  /** Places in Spark's plans for CREATE and REPLACE ... AS SELECT, and in its table spec. */
  private static final int SPEC = 3;

  private static final int WRITE_OPTIONS = 4;
  private static final int PROPERTIES = 0;

  static void inject(SparkSessionExtensions extensions) {
    extensions.injectPlannerStrategy(session -> new ReplaceStrategy());
  }

  /** Spark asks the experimental strategies before those of any extension. */
  static void install() {
    ExperimentalMethods methods = SparkLine.experimental(SparkSession.active());
    synchronized (methods) {
      List<SparkStrategy> strategies = methods.extraStrategies().toList();
      for (Iterator<SparkStrategy> each = strategies.iterator(); each.hasNext(); ) {
        if (each.next() instanceof ReplaceStrategy) {
          return;
        }
      }
      methods.extraStrategies_$eq(strategies.$colon$colon(new ReplaceStrategy()));
    }
  }

  @Override
  public List<SparkPlan> apply(LogicalPlan plan) {
    boolean withQuery =
        plan instanceof ReplaceTableAsSelect && !Connector.overwritesInsteadOfReplacing()
            || plan instanceof CreateTableAsSelect && !Connector.plansCreateAsSelect();
    if (!(withQuery || plan instanceof ReplaceTable) || !isOurs(plan.productElement(0))) {
      return List$.MODULE$.empty();
    }
    return SparkLine.planAsSpark(SparkSession.active(), withQuery ? withTableOptions(plan) : plan);
  }

  private static boolean isOurs(Object name) {
    return name instanceof ResolvedIdentifier
        && Additions.isOurs(((ResolvedIdentifier) name).catalog());
  }

  /** As in Paimon, a DataFrame writer's options that are table options define the table. */
  @SuppressWarnings("unchecked")
  private static LogicalPlan withTableOptions(LogicalPlan plan) {
    Product spec = (Product) plan.productElement(SPEC);
    Map<String, String> properties = (Map<String, String>) spec.productElement(PROPERTIES);
    Tuple2<Map<String, String>, Map<String, String>> options =
        Connector.tableAndWriteOptions(
            plan, (Map<String, String>) plan.productElement(WRITE_OPTIONS));
    for (Iterator<Tuple2<String, String>> each = options._1().iterator(); each.hasNext(); ) {
      properties = with(properties, each.next());
    }
    Reach copy =
        plan instanceof CreateTableAsSelect
            ? SparkInternals.COPY_CREATE
            : SparkInternals.COPY_REPLACE;
    Product defined = with(SparkInternals.COPY_TABLE_SPEC, spec, PROPERTIES, properties);
    return (LogicalPlan) with(copy, with(copy, plan, SPEC, defined), WRITE_OPTIONS, options._2());
  }

  /** A copy of a case class, whose shape may differ by release, with another value in one place. */
  private static Product with(Reach copy, Product original, int place, Object value) {
    Object[] values = new Object[original.productArity()];
    Arrays.setAll(values, i -> i == place ? value : original.productElement(i));
    return copy.call(original, values);
  }

  @SuppressWarnings({"unchecked", "cast"}) // Scala 2.12 and 2.13 declare other results.
  static Map<String, String> with(Map<String, String> map, Tuple2<String, String> entry) {
    return (Map<String, String>) map.$plus(entry);
  }
}
