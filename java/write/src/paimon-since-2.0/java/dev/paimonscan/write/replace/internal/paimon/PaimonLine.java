package dev.paimonscan.write.replace.internal.paimon;

import dev.paimonscan.write.replace.internal.catalogs.Host;
import dev.paimonscan.write.replace.internal.catalogs.RestHost;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogUtils;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.catalog.SnapshotCommit;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.partition.PartitionStatistics;
import org.apache.paimon.schema.ColumnDirectiveUtils;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FallbackReadFileStoreTable.FallbackSplit;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.IncrementalSplit;
import org.apache.paimon.table.source.QueryAuthSplit;
import org.apache.paimon.table.source.Split;

/** The calls that differ between Paimon's lines, from 2.0 on. */
public final class PaimonLine extends LaterLines {
  private PaimonLine() {}

  static Host restHost(Catalog catalog, Identifier identifier) {
    return new RestHost(catalog, identifier);
  }

  public static void checkPrivileges(Catalog decorator, Identifier identifier) {
    Privileges.check(decorator, identifier);
  }

  /** The definition as {@code createTable} would check and store it. */
  public static Schema asCreated(Schema schema) {
    CatalogUtils.validateCreateTable(schema, false);
    return ColumnDirectiveUtils.applyDirectives(schema);
  }

  public static boolean commit(
      SnapshotCommit commit, Snapshot latest, Snapshot next, List<PartitionStatistics> statistics)
      throws Exception {
    return commit.commit(latest == null ? null : latest.uuid(), next, "main", statistics);
  }

  /** The data files that a split reads on the table's own branch. */
  public static List<DataFileMeta> files(Split split) {
    List<DataFileMeta> files = new ArrayList<>();
    if (split instanceof FallbackSplit && ((FallbackSplit) split).isFallback()) {
      return files;
    } else if (split instanceof DataSplit) {
      files.addAll(((DataSplit) split).dataFiles());
    } else if (split instanceof IncrementalSplit) {
      files.addAll(((IncrementalSplit) split).beforeFiles());
      files.addAll(((IncrementalSplit) split).afterFiles());
    } else if (split instanceof FallbackSplit) {
      return files(((FallbackSplit) split).wrapped());
    } else if (split instanceof QueryAuthSplit) {
      return files(((QueryAuthSplit) split).split());
    }
    return files;
  }
}
