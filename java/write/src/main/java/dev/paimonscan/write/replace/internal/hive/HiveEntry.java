package dev.paimonscan.write.replace.internal.hive;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.paimon.client.ClientPool;
import org.apache.thrift.TException;

/** One name in the metastore. Nothing here deletes a file. */
final class HiveEntry {
  private static final int PARTITIONS_PER_CALL = 300;

  /** Where a table is and who owns its files, which a replace leaves as it is. */
  private static final List<String> KEPT_PARAMETERS =
      Arrays.asList(
          "EXTERNAL",
          "TRANSLATED_TO_EXTERNAL",
          "external.table.purge",
          "paimon_location",
          "path",
          "owner");

  private final ClientPool<IMetaStoreClient, TException> clients;
  private final String database;
  private final String name;

  HiveEntry(ClientPool<IMetaStoreClient, TException> clients, String database, String name) {
    this.clients = clients;
    this.database = database;
    this.name = name;
  }

  /** {@code old} with the columns, partition keys and parameters of {@code template}. */
  static Table redefined(Table old, Table template) {
    Table entry = old.deepCopy();
    entry.getSd().setCols(template.getSd().getCols());
    entry.setPartitionKeys(template.getPartitionKeys());
    Map<String, String> parameters = new HashMap<>(template.getParameters());
    for (String key : KEPT_PARAMETERS) {
      parameters.compute(key, (same, ignored) -> old.getParameters().get(key));
    }
    entry.setParameters(parameters);
    return entry;
  }

  /** The entry, or {@code null} if the name is free. */
  Table get() throws TException, InterruptedException {
    try {
      return clients.run(client -> client.getTable(database, name));
    } catch (NoSuchObjectException absent) {
      return null;
    }
  }

  List<Partition> partitions() throws TException, InterruptedException {
    List<String> names = clients.run(c -> c.listPartitionNames(database, name, (short) -1));
    List<Partition> partitions = new ArrayList<>();
    for (List<String> some : chunks(names)) {
      partitions.addAll(clients.run(client -> client.getPartitionsByNames(database, name, some)));
    }
    return partitions;
  }

  /** Puts {@code entry} under the name: by one alteration if the metastore accepts that. */
  void put(Table entry) throws TException, InterruptedException {
    if (get() != null) {
      try {
        clients.execute(client -> client.alter_table(database, name, entry));
        return;
      } catch (InvalidOperationException newKeysOrTypes) {
        drop();
      }
    }
    clients.execute(client -> client.createTable(entry));
  }

  void drop() throws TException, InterruptedException {
    clients.execute(client -> client.dropTable(database, name, false, true));
  }

  /** Adds those that are missing. */
  void add(List<Partition> partitions) throws TException, InterruptedException {
    for (List<Partition> some : chunks(partitions)) {
      clients.execute(client -> client.add_partitions(some, true, false));
    }
  }

  void dropAllBut(List<Partition> partitions, Set<List<String>> kept)
      throws TException, InterruptedException {
    for (Partition partition : partitions) {
      if (!kept.contains(partition.getValues())) {
        clients.execute(c -> c.dropPartition(database, name, partition.getValues(), false));
      }
    }
  }

  private static <T> List<List<T>> chunks(List<T> all) {
    List<List<T>> chunks = new ArrayList<>();
    for (int from = 0; from < all.size(); from += PARTITIONS_PER_CALL) {
      chunks.add(all.subList(from, Math.min(all.size(), from + PARTITIONS_PER_CALL)));
    }
    return chunks;
  }
}
