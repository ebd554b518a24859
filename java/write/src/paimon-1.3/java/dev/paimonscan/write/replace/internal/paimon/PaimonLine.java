package dev.paimonscan.write.replace.internal.paimon;

import dev.paimonscan.write.replace.internal.catalogs.Host;
import dev.paimonscan.write.replace.internal.catalogs.RestRowsHost;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogUtils;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.catalog.SnapshotCommit;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.partition.PartitionStatistics;
import org.apache.paimon.privilege.PrivilegeChecker;
import org.apache.paimon.privilege.PrivilegedCatalog;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;

/** The calls that differ between Paimon's lines, for 1.3. */
public final class PaimonLine extends LaterLines {
  private PaimonLine() {}

  static Host restHost(Catalog catalog, Identifier identifier) {
    return new RestRowsHost(catalog, identifier);
  }

  /** A replace takes what dropping and creating would. */
  public static void checkPrivileges(Catalog decorator, Identifier identifier) {
    if (decorator instanceof PrivilegedCatalog) {
      PrivilegeChecker checker =
          ((PrivilegedCatalog) decorator).privilegeManager().getPrivilegeChecker();
      checker.assertCanDropTable(identifier);
      checker.assertCanCreateTable(identifier.getDatabaseName());
    }
  }

  /** The definition as {@code createTable} would check and store it. */
  public static Schema asCreated(Schema schema) {
    CatalogUtils.validateCreateTable(schema);
    return schema;
  }

  public static boolean commit(
      SnapshotCommit commit, Snapshot latest, Snapshot next, List<PartitionStatistics> statistics)
      throws Exception {
    return commit.commit(next, "main", statistics);
  }

  /** The data files that a split reads. */
  public static List<DataFileMeta> files(Split split) {
    List<DataFileMeta> files = new ArrayList<>();
    if (split instanceof DataSplit) {
      files.addAll(((DataSplit) split).beforeFiles());
      files.addAll(((DataSplit) split).dataFiles());
    }
    return files;
  }
}
