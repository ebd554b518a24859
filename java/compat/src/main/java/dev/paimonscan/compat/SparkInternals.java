package dev.paimonscan.compat;

import static dev.paimonscan.compat.Release.V0_9;
import static dev.paimonscan.compat.Release.V2_0;
import static dev.paimonscan.compat.Release.V2_1;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * What the Spark jars reach in Spark and in Paimon's connector. Members that have no constant are
 * public, and are called directly, but are no API: they are listed so that a build that lacks one
 * is found out before a query meets it.
 */
public final class SparkInternals {
  private static final String CONNECTOR = "org.apache.paimon.spark.";
  private static final String SQL = "org.apache.spark.sql.";
  private static final String PLANS = SQL + "catalyst.plans.logical.";
  private static final String V2 = SQL + "execution.datasources.v2.";
  private static final String MAP = "scala.collection.immutable.Map";
  private static final String OPTION = "scala.Option";

  /** The jar for Spark 3 is built for Scala 2.12, in which {@code Seq} means another class. */
  private static final boolean IS_SPARK_3 = Engine.SPARK.version().orElse("").startsWith("3.");

  private static final String SEQ =
      IS_SPARK_3 ? "scala.collection.Seq" : "scala.collection.immutable.Seq";

  public static final Feature CATALOGS =
      Feature.of("writes through its catalogs", V0_9, V2_0, V2_1);

  public static final Reach PAIMON_CATALOG =
      CATALOGS.field(CONNECTOR + "SparkCatalog", "catalog", "org.apache.paimon.catalog.Catalog");
  public static final Reach INNER_CATALOG =
      CATALOGS.field(CONNECTOR + "SparkGenericCatalog", "sparkCatalog", CONNECTOR + "SparkCatalog");
  public static final Reach TO_INITIAL_SCHEMA =
      CATALOGS.method(
          CONNECTOR + "SparkCatalog",
          "toInitialSchema",
          SQL + "types.StructType",
          "[L" + SQL + "connector.expressions.Transform;",
          "java.util.Map");
  public static final Reach COPY_TABLE_SPEC = CATALOGS.onlyMethod(PLANS + "TableSpec", "copy");
  public static final Reach COPY_CREATE =
      CATALOGS.onlyMethod(PLANS + "CreateTableAsSelect", "copy");
  public static final Reach COPY_REPLACE =
      CATALOGS.onlyMethod(PLANS + "ReplaceTableAsSelect", "copy");
  public static final Reach SINK_TABLE =
      CATALOGS
          .field(
              CONNECTOR + "sources.PaimonSink",
              "originTable",
              "org.apache.paimon.table.FileStoreTable")
          .since(V2_0);
  public static final Reach SINK_OPTIONS =
      CATALOGS
          .field(CONNECTOR + "sources.PaimonSink", "options", "org.apache.paimon.options.Options")
          .since(V2_0);

  public static final Feature SCANS = Feature.of("native scans in Spark", V2_0, V2_1);

  /** In Spark 4 it is a member of a record, which code for Java 8 cannot call. */
  public static final Reach AGGREGATES =
      SCANS.method(SQL + "connector.expressions.aggregate.Aggregation", "aggregateExpressions");

  /** The classes that run UPDATE, DELETE and MERGE as queries of their own. */
  public static final List<String> ROW_LEVEL_COMMANDS =
      Collections.unmodifiableList(
          Arrays.asList(
              CONNECTOR + "commands.DeleteFromPaimonTableCommand",
              CONNECTOR + "commands.UpdatePaimonTableCommand",
              CONNECTOR + "commands.UpdatePaimonDataEvolutionTableCommand",
              CONNECTOR + "commands.MergeIntoPaimonTable",
              CONNECTOR + "commands.MergeIntoPaimonDataEvolutionTable"));

  static {
    CATALOGS.type(PLANS + "ReplaceTable");
    CATALOGS.method(V2 + "DataSourceV2Strategy", "apply", PLANS + "LogicalPlan");
    CATALOGS.method(SQL + "ExperimentalMethods", "extraStrategies");
    CATALOGS.method(CONNECTOR + "SparkTable$", "of", "org.apache.paimon.table.Table").since(V2_0);
    CATALOGS.method(CONNECTOR + "write.PaimonWriteOptions", "OPERATION_OPTION").since(V2_0);
    String helper = SQL + "execution.PaimonTableAsSelectHelper$";
    CATALOGS.method(helper, "isV1SaveAsTableOverwrite").since(V2_0);
    CATALOGS.method(helper, "splitTableAndWriteOptions", MAP).since(V2_0);
    CATALOGS.method(SQL + "catalyst.streaming.WriteToStream", "sink");
    CATALOGS.method(SQL + "execution.datasources.SaveIntoDataSourceCommand", "dataSource");
    CATALOGS.onlyMethod(CONNECTOR + "util.OptionUtils", "copyWithSQLConf");

    SCANS.constructor(
        V2 + "BatchScanExec",
        SEQ,
        SQL + "connector.read.Scan",
        SEQ,
        OPTION,
        SQL + "connector.catalog.Table",
        V2 + "StoragePartitionJoinParams");
    String relation = V2 + "DataSourceV2ScanRelation";
    SCANS.method(relation, "relation");
    SCANS.constructor(
        V2 + "DataSourceV2Relation",
        SQL + "connector.catalog.Table",
        SEQ,
        OPTION,
        OPTION,
        SQL + "util.CaseInsensitiveStringMap");
    SCANS.constructor(CONNECTOR + "SparkTable", "org.apache.paimon.table.Table");
    SCANS.constructor(CONNECTOR + "PaimonScanBuilder", "org.apache.paimon.table.InnerTable");
    SCANS.method(CONNECTOR + "PaimonScanBuilder", "pushedPartitionFilters");
    SCANS.constructor(
        CONNECTOR + "PaimonScan",
        "org.apache.paimon.table.InnerTable",
        SQL + "types.StructType",
        SEQ,
        SEQ,
        OPTION,
        OPTION,
        OPTION,
        OPTION,
        OPTION,
        MAP,
        MAP,
        "boolean");
    SCANS.method(
        CONNECTOR + "SparkV2FilterConverter",
        "convert",
        SQL + "connector.expressions.filter.Predicate",
        "boolean");
    SCANS.method(SQL + "internal.SQLConf", "dynamicPartitionPruningReuseBroadcastOnly");
    SCANS.method(SQL + "internal.SQLConf", "runtimeFilterCreationSideThreshold");
    SCANS.method("org.apache.spark.TaskContext", "taskMemoryManager");
    SCANS.method("org.apache.spark.TaskContext", "killTaskIfInterrupted");
    SCANS.method("org.apache.spark.storage.DiskBlockManager", "localDirs");
    for (String getter :
        new String[] {
          "tungstenMemoryMode",
          "maxOffHeapStorageMemory",
          "offHeapExecutionMemoryUsed",
          "maxOnHeapStorageMemory",
          "onHeapExecutionMemoryUsed"
        }) {
      SCANS.method("org.apache.spark.memory.MemoryManager", getter);
    }
    for (String getter :
        new String[] {
          "table",
          "readBuilder",
          "requiredSchema",
          "pushedPartitionFilters",
          "inputSplits",
          "metadataFields",
          "pushedDataFilters",
          "pushedLimit",
          "pushedTopN",
          "pushedVectorSearch",
          "pushedFullTextSearch",
          "pushedHybridSearch",
          "pushedVariantExtractions",
          "pushedMapSelectedKeys"
        }) {
      SCANS.method(CONNECTOR + "PaimonScan", getter);
    }
    SCANS.method(CONNECTOR + "PaimonScan", "preserveDataGrouping").since(V2_1);
    SCANS.method(CONNECTOR + "PaimonScan", "bucketedScanDisabled").before(V2_1);
    SCANS.type(CONNECTOR + "execution.adaptive.DisableUnnecessaryPaimonBucketedScan").before(V2_1);
    String split = "org.apache.paimon.table.source.Split";
    SCANS.method(CONNECTOR + "PaimonInputPartition", "splits");
    SCANS.method(CONNECTOR + "PaimonInputPartition", "apply", split);
    SCANS.method(CONNECTOR + "PaimonInputPartition", "apply", SEQ);
    SCANS.onlyMethod(CONNECTOR + "PaimonPartitionReaderFactory", "copy");
    String grouping = V2 + "StoragePartitionJoinParams";
    if (IS_SPARK_3) {
      SCANS.constructor(grouping, OPTION, OPTION, "boolean", "boolean");
    } else {
      SCANS.constructor(grouping, OPTION, OPTION, OPTION, OPTION, "boolean", "boolean");
    }
    SCANS.constructor(
        SQL + "catalyst.streaming.StreamingRelationV2",
        OPTION,
        "java.lang.String",
        SQL + "connector.catalog.Table",
        SQL + "util.CaseInsensitiveStringMap",
        SEQ,
        OPTION,
        OPTION,
        OPTION);
    SCANS.constructor(
        CONNECTOR + "sources.PaimonMicroBatchStream",
        "org.apache.paimon.table.DataTable",
        "org.apache.paimon.table.source.ReadBuilder",
        "java.lang.String");
    SCANS.method(SQL + "PaimonUtils", "setInputFileName", "java.lang.String");
    SCANS.method(SQL + "PaimonUtils", "unsetInputFileName");
    SCANS.type(SQL + "connector.write.RowLevelOperationTable");
    ROW_LEVEL_COMMANDS.forEach(SCANS::type);
    SCANS.method(CONNECTOR + "data.SparkInternalRow", "create", "org.apache.paimon.types.RowType");
    SCANS.method(CONNECTOR + "util.OptionUtils", "legacyTimestampMappingEnabled");
    for (String metric : new String[] {"NumSplits", "PartitionSize", "ReadBatchTime"}) {
      SCANS.constructor(CONNECTOR + "Paimon" + metric + "TaskMetric", "long");
    }
  }

  private SparkInternals() {}
}
