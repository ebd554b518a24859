package dev.paimonscan.write.replace.internal.paimon;

import dev.paimonscan.write.replace.internal.catalogs.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.operation.Lock;
import org.apache.paimon.privilege.PrivilegeChecker;
import org.apache.paimon.privilege.PrivilegedCatalog;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.utils.FileStorePathFactory;
import org.apache.paimon.utils.InternalRowPartitionComputer;
import org.apache.paimon.utils.SnapshotManager;

/** The calls that differ between Paimon's lines, for 0.9. */
public final class PaimonLine {
  private PaimonLine() {}

  public static Host otherHost(Catalog catalog, Identifier identifier) {
    throw new UnsupportedOperationException(
        catalog.getClass().getSimpleName() + " is not a filesystem or Hive catalog");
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
    return schema;
  }

  public static SchemaManager schemas(FileStoreTable table) {
    return new SchemaManager(table.fileIO(), table.location(), table.coreOptions().branch());
  }

  public static DataField field(DataField field, int id, DataType type) {
    return new DataField(id, field.name(), type, field.description());
  }

  public static ManifestEntry entry(FileKind kind, ManifestEntry of) {
    return new ManifestEntry(kind, of.partition(), of.bucket(), of.totalBuckets(), of.file());
  }

  public static String writeList(FileStoreTable table, List<ManifestFileMeta> manifests) {
    return table.store().manifestListFactory().create().write(manifests);
  }

  public static InternalRowPartitionComputer partitionComputer(FileStoreTable table) {
    return FileStorePathFactory.getPartitionComputer(
        table.schema().logicalPartitionType(), table.coreOptions().partitionDefaultName());
  }

  public static boolean hasLock(Catalog catalog) {
    return catalog.lockFactory().isPresent();
  }

  public static Lock lock(FileStoreTable table) {
    return table.catalogEnvironment().lockFactory().create();
  }

  public static FileIO fileIO(Catalog hive, Configuration hadoop, Path path) {
    return hive.fileIO();
  }

  /** The snapshot that the options name, or {@code null}. */
  public static Snapshot travel(FileStoreTable table, Map<String, String> options) {
    SnapshotManager snapshots = table.snapshotManager();
    String version = options.get("scan.version");
    String tag = options.getOrDefault("scan.tag-name", version);
    String id = options.getOrDefault("scan.snapshot-id", version);
    String millis = options.get("scan.timestamp-millis");
    if (tag != null && table.tagManager().tagExists(tag)) {
      return table.tagManager().taggedSnapshot(tag);
    }
    if (id != null && id.matches("\\d{1,18}") && snapshots.snapshotExists(Long.parseLong(id))) {
      return snapshots.snapshot(Long.parseLong(id));
    }
    return millis == null ? null : snapshots.earlierOrEqualTimeMills(Long.parseLong(millis));
  }

  public static boolean isServed(FileStoreTable table) {
    return false;
  }

  /** The data files that a split reads. */
  public static List<DataFileMeta> files(Split split) {
    List<DataFileMeta> files = new ArrayList<>(((DataSplit) split).beforeFiles());
    files.addAll(((DataSplit) split).dataFiles());
    return files;
  }
}
