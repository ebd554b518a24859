package dev.paimonscan.write.replace.internal.paimon;

import dev.paimonscan.write.replace.internal.catalogs.Host;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.AbstractCatalog;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.operation.Lock;
import org.apache.paimon.options.Options;
import org.apache.paimon.rest.RESTCatalog;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.snapshot.TimeTravelUtil;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.utils.InternalRowPartitionComputer;

/** The calls of {@link PaimonLine} that are the same from Paimon 1.3 on. */
public abstract class LaterLines {
  public static Host otherHost(Catalog catalog, Identifier identifier) {
    if (catalog instanceof RESTCatalog) {
      return PaimonLine.restHost(catalog, identifier);
    }
    throw new UnsupportedOperationException(
        catalog.getClass().getSimpleName() + " is not a filesystem, Hive or REST catalog");
  }

  public static SchemaManager schemas(FileStoreTable table) {
    return table.schemaManager();
  }

  public static DataField field(DataField field, int id, DataType type) {
    return field.newId(id).newType(type);
  }

  public static ManifestEntry entry(FileKind kind, ManifestEntry of) {
    return ManifestEntry.create(kind, of.partition(), of.bucket(), of.totalBuckets(), of.file());
  }

  public static String writeList(FileStoreTable table, List<ManifestFileMeta> manifests) {
    return table.store().manifestListFactory().create().write(manifests).getKey();
  }

  public static InternalRowPartitionComputer partitionComputer(FileStoreTable table) {
    return new InternalRowPartitionComputer(
        table.coreOptions().partitionDefaultName(),
        table.schema().logicalPartitionType(),
        table.partitionKeys().toArray(new String[0]),
        table.coreOptions().legacyPartitionName());
  }

  public static boolean hasLock(Catalog catalog) {
    return ((AbstractCatalog) catalog).lockFactory().isPresent();
  }

  public static Lock lock(FileStoreTable table) {
    CatalogEnvironment catalog = table.catalogEnvironment();
    return catalog.lockFactory() == null
        ? Lock.empty()
        : Lock.fromCatalog(
            catalog.lockFactory().createLock(catalog.lockContext()), catalog.identifier());
  }

  /** A Hive database may lie on another store than the warehouse. */
  public static FileIO fileIO(Catalog hive, Configuration hadoop, Path path) throws IOException {
    return FileIO.get(path, CatalogContext.create(Options.fromMap(hive.options()), hadoop));
  }

  /** The snapshot that the options name, or {@code null}. */
  public static Snapshot travel(FileStoreTable table, Map<String, String> options) {
    return TimeTravelUtil.tryTravelToSnapshot(
            Options.fromMap(options), table.snapshotManager(), table.tagManager())
        .orElse(null);
  }

  /** Whether a catalog server keeps the table's definition and latest snapshot. */
  public static boolean isServed(FileStoreTable table) {
    CatalogEnvironment catalog = table.catalogEnvironment();
    return catalog.catalogLoader() != null && catalog.supportsVersionManagement();
  }
}
