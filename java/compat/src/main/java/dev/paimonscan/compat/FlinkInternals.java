package dev.paimonscan.compat;

import static dev.paimonscan.compat.Release.V1_3;
import static dev.paimonscan.compat.Release.V2_1;

import java.util.Arrays;
import java.util.Optional;

/** What the Flink catalog needs of the insides of Flink and of Paimon's connector. */
public final class FlinkInternals {
  private static final String NAME = "its Flink catalog";
  private static final String TRANSFORMATIONS = "org.apache.flink.streaming.api.transformations.";
  private static final String ENVIRONMENT =
      "org.apache.flink.table.api.internal.TableEnvironmentImpl";
  private static final String REWRITE = "getModifyOperation";

  private static final Feature CATALOG = Feature.of(NAME, V1_3, V2_1);

  public static final Feature JAR_1_20 =
      Feature.of(NAME, V1_3).on(Engine.FLINK, "1.20").needs(CATALOG);
  public static final Feature JAR_2_2 =
      Feature.of(NAME, V2_1).on(Engine.FLINK, "2.2").needs(CATALOG);

  public static final Reach SOURCE =
      CATALOG.field(
          TRANSFORMATIONS + "SourceTransformation",
          "source",
          "org.apache.flink.api.connector.source.Source");

  public static final Reach OPERATOR_FACTORY =
      CATALOG.field(
          TRANSFORMATIONS + "OneInputTransformation",
          "operatorFactory",
          "org.apache.flink.streaming.api.operators.StreamOperatorFactory");

  public static final Reach DYNAMIC_PRUNING =
      CATALOG.field(
          "org.apache.paimon.flink.source.StaticFileStoreSplitEnumerator",
          "dynamicPartitionFilteringInfo",
          "org.apache.paimon.flink.source.DynamicPartitionFilteringInfo");

  public static final Reach CHECKPOINT_PROPERTIES =
      CATALOG.method("org.apache.flink.runtime.checkpoint.PendingCheckpoint", "getProps");

  public static final Reach FORMAT_READER =
      CATALOG.field("org.apache.paimon.io.DataFileRecordReader", "reader", "java.lang.Object");

  /** The rows that are left after pruning. */
  public static final Reach PARQUET_ROWS =
      CATALOG.field(
          "org.apache.paimon.format.parquet.reader.VectorizedParquetRecordReader",
          "totalRowCount",
          "long");

  static {
    CATALOG.method(
        ENVIRONMENT,
        REWRITE,
        "org.apache.flink.table.operations.ReplaceTableAsOperation",
        "java.util.List");
    CATALOG.method(
        "org.apache.flink.runtime.checkpoint.CheckpointCoordinator", "getPendingCheckpoints");
  }

  private FlinkInternals() {}

  /**
   * Flink turns {@code REPLACE TABLE AS} into a drop, a create and an insert, and {@code CREATE
   * TABLE AS} into the last two, and tells a catalog nothing of it. While this thread is doing
   * either, the result is the place that asked for it, which differs between the two statements.
   */
  public static Optional<StackTraceElement> tableAsQuery() {
    StackTraceElement[] stack = new Throwable().getStackTrace();
    for (int i = 0; i + 1 < stack.length; i++) {
      if (stack[i].getClassName().equals(ENVIRONMENT) && stack[i].getMethodName().equals(REWRITE)) {
        return Optional.of(stack[i + 1]);
      }
    }
    return Optional.empty();
  }

  /** Whether this thread is running {@code DROP TABLE}. It needs nothing of the list. */
  public static boolean isInDropStatement() {
    return Arrays.stream(new Throwable().getStackTrace())
        .anyMatch(
            frame ->
                frame
                    .getClassName()
                    .matches("org\\.apache\\.flink\\.table\\.operations\\..*\\.Drop\\w+Operation"));
  }
}
