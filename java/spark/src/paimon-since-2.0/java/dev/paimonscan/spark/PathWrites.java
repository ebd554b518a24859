package dev.paimonscan.spark;

import dev.paimonscan.compat.SparkInternals;
import java.util.HashMap;
import java.util.Map;
import org.apache.paimon.options.Options;
import org.apache.paimon.spark.SparkSource;
import org.apache.paimon.spark.SparkTable;
import org.apache.paimon.spark.sources.PaimonSink;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.sources.BaseRelation;
import scala.Tuple2;

/**
 * Sends a write by path through the catalog of ours that has the table, as the writer's option
 * {@code catalog} would. With no catalog, Paimon's V2 writer merges no keys and hashes no buckets.
 */
final class PathWrites extends Rule<LogicalPlan> {
  private final SparkSession session;

  private PathWrites(SparkSession session) {
    this.session = session;
  }

  static void inject(SparkSessionExtensions extensions) {
    extensions.injectPostHocResolutionRule(PathWrites::new);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof SaveIntoDataSourceCommand) {
      return save((SaveIntoDataSourceCommand) plan);
    }
    if (plan instanceof WriteToStream && ((WriteToStream) plan).sink() instanceof PaimonSink) {
      redirect(((WriteToStream) plan).sink());
    }
    return plan;
  }

  private LogicalPlan save(SaveIntoDataSourceCommand save) {
    if (save.dataSource().getClass() != SparkSource.class) {
      return save;
    }
    Map<String, String> options = new HashMap<>();
    save.options().foreach(option -> options.put(option._1(), option._2()));
    return PathOwner.find(session, options)
        .map(
            owner ->
                new SaveIntoDataSourceCommand(
                    save.query(), new Owned(owner), save.options(), save.mode()))
        .orElse(save);
  }

  private void redirect(Object sink) {
    Map<String, String> options =
        new HashMap<>(SparkInternals.SINK_OPTIONS.<Options>get(sink).toMap());
    PathOwner.find(session, options)
        .ifPresent(
            owner -> {
              options.putAll(owner.options);
              Table table = owner.uncached(() -> new SparkSource().getTable(null, null, options));
              SparkInternals.SINK_TABLE.set(sink, ((SparkTable) table).getTable());
            });
  }

  /** Paimon's source, with the options that name the catalog. */
  private static final class Owned extends SparkSource {
    private final PathOwner owner;

    Owned(PathOwner owner) {
      this.owner = owner;
    }

    @Override
    public BaseRelation createRelation(
        SQLContext context,
        SaveMode mode,
        scala.collection.immutable.Map<String, String> given,
        Dataset<Row> rows) {
      scala.collection.immutable.Map<String, String> all = given;
      for (Map.Entry<String, String> option : owner.options.entrySet()) {
        all = ReplaceStrategy.with(all, new Tuple2<>(option.getKey(), option.getValue()));
      }
      scala.collection.immutable.Map<String, String> named = all;
      return owner.uncached(() -> super.createRelation(context, mode, named, rows));
    }
  }
}
