package dev.paimonscan.spark;

import java.util.HashSet;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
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
import scala.collection.immutable.Map$;

/**
 * Has Spark plan its own atomic replace on our catalogs. Paimon's strategy, which this precedes,
 * would drop the table first whenever the partitioning changes.
 */
final class ReplaceStrategy extends SparkStrategy {
  /** Places in Spark's plans for CREATE and REPLACE ... AS SELECT, and in its table spec. */
  private static final int SPEC = 3;

  private static final int WRITE_OPTIONS = 4;
  private static final int PROPERTIES = 0;

  private static final Set<String> TABLE_OPTIONS = new HashSet<>();

  static {
    CoreOptions.getOptions().forEach(option -> TABLE_OPTIONS.add(option.key()));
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
        && SparkExtensions.isOurs(((ResolvedIdentifier) name).catalog());
  }

  /** As in Paimon, a DataFrame writer's options that are table options define the table. */
  @SuppressWarnings("unchecked")
  private static LogicalPlan withTableOptions(LogicalPlan plan) {
    Product spec = (Product) plan.productElement(SPEC);
    Map<String, String> properties = (Map<String, String>) spec.productElement(PROPERTIES);
    Map<String, String> writeOptions = Map$.MODULE$.empty();
    Iterator<Tuple2<String, String>> each =
        ((Map<String, String>) plan.productElement(WRITE_OPTIONS)).iterator();
    while (each.hasNext()) {
      Tuple2<String, String> option = each.next();
      if (TABLE_OPTIONS.contains(option._1()) || option._1().startsWith("metadata.iceberg.")) {
        properties = with(properties, option);
      } else {
        writeOptions = with(writeOptions, option);
      }
    }
    Object defined = Reflection.copy(plan, SPEC, Reflection.copy(spec, PROPERTIES, properties));
    return (LogicalPlan) Reflection.copy((Product) defined, WRITE_OPTIONS, writeOptions);
  }

  @SuppressWarnings({"unchecked", "cast"}) // Scala 2.12 and 2.13 declare other results.
  private static Map<String, String> with(Map<String, String> map, Tuple2<String, String> entry) {
    return (Map<String, String>) map.$plus(entry);
  }
}
