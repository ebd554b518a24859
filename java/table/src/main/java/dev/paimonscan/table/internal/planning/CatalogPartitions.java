package dev.paimonscan.table.internal.planning;

import dev.paimonscan.compat.ReadInternals;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.partition.Partition;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowPartitionComputer;

/** The catalog's list of partitions, which {@code $partitions} shows from Paimon 1.4 on. */
final class CatalogPartitions {
  private CatalogPartitions() {}

  /**
   * A metadata split's {@code catalogPartitions}, or {@code null} if the manifests are to be read
   * instead.
   */
  static List<Object> list(FileStoreTable table) {
    List<Partition> partitions = ask(table);
    if (partitions == null) {
      return null;
    }
    RowType type = table.schema().logicalPartitionType();
    InternalRowSerializer serializer = new InternalRowSerializer(type);
    List<Object> entries = new ArrayList<>();
    for (Partition partition : partitions) {
      GenericRow values =
          InternalRowPartitionComputer.convertSpecToInternalRow(
              partition.spec(), type, table.coreOptions().partitionDefaultName());
      Map<String, Object> entry = new LinkedHashMap<>();
      entry.put("partition", MetadataScan.toJson(serializer.toBinaryRow(values)));
      ReadInternals.PARTITION_FACTS.forEach((key, fact) -> entry.put(key, fact.call(partition)));
      entries.add(entry);
    }
    return entries;
  }

  @SuppressWarnings("try")
  private static List<Partition> ask(FileStoreTable table) {
    CatalogEnvironment environment = table.catalogEnvironment();
    Identifier name = environment.identifier();
    if (environment.catalogLoader() == null || name == null) {
      return null;
    }
    String branch = table.coreOptions().branch();
    if (!branch.equals(Identifier.DEFAULT_MAIN_BRANCH)) {
      name = new Identifier(name.getDatabaseName(), name.getTableName(), branch);
    }
    try (Catalog catalog = environment.catalogLoader().load()) {
      return catalog.listPartitions(name);
    } catch (Exception e) {
      // Paimon too turns to the manifests, whatever the failure.
      return null;
    }
  }
}
