package dev.paimonscan.compat;

import static dev.paimonscan.compat.Release.V0_9;
import static dev.paimonscan.compat.Release.V1_3;
import static dev.paimonscan.compat.Release.V2_0;
import static dev.paimonscan.compat.Release.V2_1;

/** What safe replaces, and the table handles that survive them, reach in Paimon. */
public final class ReplaceInternals {
  private static final String NAME = "safe replaces";
  private static final String CATALOG_ENVIRONMENT = "org.apache.paimon.table.CatalogEnvironment";

  public static final Feature FEATURE = Feature.of(NAME, V0_9, V1_3, V2_0, V2_1);

  /** The replace package is compiled once for each line, and asks for its own. */
  public static final Feature ON_0_9 = Feature.of(NAME, V0_9).needs(FEATURE);

  public static final Feature ON_1_3 = Feature.of(NAME, V1_3).needs(FEATURE);
  public static final Feature ON_2_0 = Feature.of(NAME, V2_0).needs(FEATURE);
  public static final Feature ON_2_1 = Feature.of(NAME, V2_1).needs(FEATURE);

  public static final Reach ENVIRONMENT =
      FEATURE.field(
          "org.apache.paimon.table.AbstractFileStoreTable",
          "catalogEnvironment",
          CATALOG_ENVIRONMENT);
  public static final Reach WRAPPED =
      FEATURE.field(
          "org.apache.paimon.table.DelegatedFileStoreTable",
          "wrapped",
          "org.apache.paimon.table.FileStoreTable");
  public static final Reach MODIFIES_PARTITIONS =
      FEATURE.field(CATALOG_ENVIRONMENT, "supportsPartitionModification", "boolean").since(V2_0);

  // We override these or count on Paimon calling them, so a change would otherwise go unnoticed.
  static {
    FEATURE.method(CATALOG_ENVIRONMENT, "lockFactory");
    FEATURE.method(CATALOG_ENVIRONMENT, "snapshotLoader").since(V1_3);
    FEATURE
        .method(CATALOG_ENVIRONMENT, "snapshotCommit", "org.apache.paimon.utils.SnapshotManager")
        .since(V1_3);
    FEATURE.method("org.apache.paimon.Snapshot", "statistics");
    FEATURE.method("org.apache.paimon.Snapshot", "properties").since(V1_3);
    FEATURE.method(
        "org.apache.paimon.stats.StatsFileHandler", "readStats", "org.apache.paimon.Snapshot");
  }

  private ReplaceInternals() {}
}
