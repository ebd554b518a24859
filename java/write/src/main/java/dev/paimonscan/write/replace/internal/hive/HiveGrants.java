package dev.paimonscan.write.replace.internal.hive;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.HiveObjectPrivilege;
import org.apache.hadoop.hive.metastore.api.HiveObjectRef;
import org.apache.hadoop.hive.metastore.api.HiveObjectType;
import org.apache.hadoop.hive.metastore.api.PrivilegeBag;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.paimon.client.ClientPool;
import org.apache.thrift.TException;

/** The grants on a table and its columns, which the metastore drops with the table's entry. */
final class HiveGrants {
  private final ClientPool<IMetaStoreClient, TException> clients;

  HiveGrants(ClientPool<IMetaStoreClient, TException> clients) {
    this.clients = clients;
  }

  List<HiveObjectPrivilege> on(Table entry) throws TException, InterruptedException {
    List<HiveObjectPrivilege> grants = new ArrayList<>();
    for (String column : objects(entry)) {
      HiveObjectType type = column == null ? HiveObjectType.TABLE : HiveObjectType.COLUMN;
      HiveObjectRef object =
          new HiveObjectRef(type, entry.getDbName(), entry.getTableName(), null, column);
      grants.addAll(clients.run(client -> client.list_privileges(null, null, object)));
    }
    return grants;
  }

  /** Gives again those that the entry lacks, unless their column is gone. */
  void restore(Table entry, List<HiveObjectPrivilege> grants)
      throws TException, InterruptedException {
    if (grants.isEmpty()) {
      return;
    }
    List<String> objects = objects(entry);
    Set<List<Object>> given = new HashSet<>();
    on(entry).forEach(grant -> given.add(identity(grant)));
    List<HiveObjectPrivilege> missing = new ArrayList<>(grants);
    missing.removeIf(
        grant ->
            !objects.contains(grant.getHiveObject().getColumnName())
                || !given.add(identity(grant)));
    if (!missing.isEmpty()) {
      clients.execute(client -> client.grant_privileges(new PrivilegeBag(missing)));
    }
  }

  /** The names of its columns, after {@code null} for the table itself. */
  private static List<String> objects(Table entry) {
    List<String> names = new ArrayList<>();
    names.add(null);
    for (List<FieldSchema> part :
        Arrays.asList(entry.getSd().getCols(), entry.getPartitionKeys())) {
      part.forEach(column -> names.add(column.getName()));
    }
    return names;
  }

  private static List<Object> identity(HiveObjectPrivilege grant) {
    return Arrays.asList(
        grant.getHiveObject().getColumnName(),
        grant.getPrincipalType(),
        grant.getPrincipalName(),
        grant.getGrantInfo().getPrivilege());
  }
}
