package dev.paimonscan.replace;

import static dev.paimonscan.replace.Target.NEW_KEY;
import static dev.paimonscan.replace.Target.NEW_PARTITIONING;
import static dev.paimonscan.replace.Target.OLD_ROWS;
import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;
import static org.apache.paimon.types.DataTypes.INT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.paimonscan.compat.Release;
import dev.paimonscan.write.replace.StagedReplace;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.HiveObjectPrivilege;
import org.apache.hadoop.hive.metastore.api.HiveObjectRef;
import org.apache.hadoop.hive.metastore.api.HiveObjectType;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.PrivilegeBag;
import org.apache.hadoop.hive.metastore.api.PrivilegeGrantInfo;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.FileStoreTable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What holds on a Hive Metastore of any version. */
abstract class HiveScenarios extends Scenarios {
  private HiveMetaStoreClient hive;

  @BeforeAll
  void connectToHive() throws Exception {
    HiveConf settings = new HiveConf();
    settings.set("hive.metastore.uris", options.get("uri"));
    hive = new HiveMetaStoreClient(settings);
  }

  @Override
  void assertCatalogAgrees(Identifier name) throws Exception {
    FileStoreTable table = tables.get(name);
    Table entry = hive.getTable("db", name.getObjectName());
    List<String> columns = names(entry.getSd().getCols());
    columns.addAll(names(entry.getPartitionKeys()));
    assertEquals(table.rowType().getFieldNames(), columns);
    assertEquals(table.partitionKeys(), names(entry.getPartitionKeys()));
    Set<String> partitions = new TreeSet<>();
    for (String row : Tables.rows(table)) {
      partitions.add(table.partitionKeys().get(0) + "=" + row.split("\\|")[2]);
    }
    assertEquals(
        partitions, new TreeSet<>(hive.listPartitionNames("db", name.getObjectName(), (short) -1)));
    assertEquals(0, locks(name).size());
    assertFalse(journal(name).exists());
  }

  @Test
  void theLockIsHeldThroughoutAndTheOwnerIsKept() throws Exception {
    for (Target target : targets()) {
      Identifier name = oldTable();
      Table entry = hive.getTable("db", name.getObjectName());
      entry.setOwner("first_owner");
      hive.alter_table("db", name.getObjectName(), entry);
      watchEveryStep(
          () -> assertEquals(asList("EXCLUSIVE ACQUIRED"), locks(name)),
          target.stage(catalog, name)::publish);
      Table after = hive.getTable("db", name.getObjectName());
      assertEquals("first_owner", after.getOwner());
      assertEquals(entry.getTableType(), after.getTableType());
      assertEquals(entry.getSd().getLocation(), after.getSd().getLocation());
      assertCatalogAgrees(name);
    }
  }

  @Test
  void grantsOutliveTheEntryWhetherTheReplaceSucceedsOrNot() throws Exception {
    Identifier name = oldTable();
    List<HiveObjectRef> objects =
        asList(
            new HiveObjectRef(HiveObjectType.TABLE, "db", name.getObjectName(), null, null),
            new HiveObjectRef(HiveObjectType.COLUMN, "db", name.getObjectName(), null, "id"));
    PrivilegeGrantInfo select =
        new PrivilegeGrantInfo("SELECT", 0, "ann", PrincipalType.USER, true);
    for (HiveObjectRef object : objects) {
      hive.grant_privileges(
          new PrivilegeBag(
              asList(new HiveObjectPrivilege(object, "bo", PrincipalType.USER, select))));
    }
    Steps.Work assertGranted =
        () -> {
          for (HiveObjectRef object : objects) {
            assertEquals(
                asList("SELECT ann true"),
                hive.list_privileges("bo", PrincipalType.USER, object).stream()
                    .map(HiveObjectPrivilege::getGrantInfo)
                    .map(is -> is.getPrivilege() + " " + is.getGrantor() + " " + is.isGrantOption())
                    .collect(toList()));
          }
        };
    StagedReplace failing = NEW_PARTITIONING.stage(catalog, name);
    assertThrows(
        IOException.class,
        () -> Steps.watch(Steps.before("create_table", () -> failIf(true)), failing::publish));
    assertGranted.run();
    NEW_PARTITIONING.stage(catalog, name).publish();
    assertGranted.run();
  }

  @Test
  void theLockIsThatOfStockWritersInEitherSpelling() throws Exception {
    assumeTrue(Release.host() != Release.V0_9, "Paimon 0.9 refuses capitals");
    Identifier name = oldTable();
    Identifier typed = Identifier.create("DB", name.getObjectName().toUpperCase(Locale.ROOT));
    List<LockState> states = new ArrayList<>();
    Steps.Work lockBoth =
        () -> {
          for (Identifier each : asList(name, typed)) {
            LockComponent lock =
                new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, each.getDatabaseName());
            lock.setTablename(each.getObjectName());
            lock.unsetOperationType();
            LockResponse answer = hive.lock(new LockRequest(asList(lock), "stock", "localhost"));
            states.add(answer.getState());
            hive.unlock(answer.getLockid());
          }
        };
    Steps.watch(Steps.before("create barrier", lockBoth), NEW_KEY.stage(catalog, typed)::publish);
    assertEquals(asList(LockState.WAITING, LockState.WAITING), states);
    assertEquals(NEW_KEY.rows, tables.rows(name));
    assertCatalogAgrees(name);
  }

  @Test
  void aMetastoreWithoutLocksIsRefusedAtOnceAndNothingStays() throws Exception {
    Identifier name = oldTable();
    List<Object> before = tables.state(name);
    StagedReplace staged = NEW_KEY.stage(catalog, name);
    Steps.lacksLocks = true;
    try {
      assertRefused("cannot lock", () -> NEW_KEY.stage(catalog, name));
      Tables.assertFails("Nothing was changed", staged::publish);
    } finally {
      Steps.lacksLocks = false;
    }
    assertEquals(before, tables.state(name));
  }

  @Test
  void oneAlterationIsUsedWhenTheMetastoreAcceptsIt() throws Exception {
    Identifier name = oldTable();
    StagedReplace replace = stage(name, Target.oldSchema().column("more", INT()));
    List<String> calls = new ArrayList<>();
    Steps.watch(calls::add, replace::publish);
    calls.removeIf(call -> !call.endsWith("_table"));
    assertEquals(asList("alter_table"), calls);
    assertEquals(
        asList("id", "data", "more"),
        names(hive.getTable("db", name.getObjectName()).getSd().getCols()));
  }

  @Test
  void aDefinitionThatTheMetastoreRejectsChangesNothing() throws Exception {
    Identifier name = oldTable();
    List<Object> before = tables.state(name);
    String tooLong = String.join("", Collections.nCopies(800, "n"));
    assertThrows(IOException.class, () -> stage(name, Target.oldSchema().column(tooLong, INT())));
    assertEquals(before, tables.state(name));
  }

  @Test
  void aNameThatPointsElsewhereByThenFailsTheReplace() throws Exception {
    Identifier name = oldTable();
    Identifier other = tables.create(Target.oldSchema().build(), "5|other|a");
    StagedReplace replace = NEW_KEY.stage(catalog, name);
    Table entry = hive.getTable("db", name.getObjectName());
    entry.getSd().setLocation(tables.get(other).location().toString());
    hive.alter_table("db", name.getObjectName(), entry);
    assertThrows(ConcurrentModificationException.class, replace::publish);
    assertEquals(asList("5|other|a"), tables.rows(name));
  }

  @Test
  void aFailedCreateRestoresTheEntryAndItsPartitions() throws Exception {
    Identifier name = oldTable();
    List<Object> before = tables.state(name);
    StagedReplace replace = NEW_PARTITIONING.stage(catalog, name);
    IOException failure =
        assertThrows(
            IOException.class,
            () -> Steps.watch(Steps.before("create_table", () -> failIf(true)), replace::publish));
    assertFalse(failure.getMessage().contains("manual"), failure::toString);
    assertEquals(before, tables.state(name));
    assertCatalogAgrees(name);
  }

  @Test
  void aFailedRestoreNamesTheJournalFromWhichRecoverWorks() throws Exception {
    Identifier name = oldTable();
    File journal = journal(name);
    StagedReplace replace = NEW_PARTITIONING.stage(catalog, name);
    String message =
        assertThrows(
                IOException.class,
                () -> Steps.watch(step -> failIf(step.equals("create_table")), replace::publish))
            .getMessage();
    assertTrue(message.contains("manual recovery") && message.contains("" + journal), message);
    assertFalse(hive.tableExists("db", name.getObjectName()));
    assertRecovers(name, asList(OLD_ROWS), "after a failed restore");
  }

  private File journal(Identifier name) throws Exception {
    String database = new Path(hive.getDatabase("db").getLocationUri()).toUri().getPath();
    return new File(database, ".paimon-scan-replace-" + name.getObjectName() + ".json");
  }

  private List<String> locks(Identifier name) throws Exception {
    ShowLocksRequest request = new ShowLocksRequest();
    request.setDbname("db");
    request.setTablename(name.getObjectName());
    return hive.showLocks(request).getLocks().stream()
        .map(lock -> lock.getType() + " " + lock.getState())
        .collect(toList());
  }

  private static List<String> names(List<FieldSchema> columns) {
    return columns.stream().map(FieldSchema::getName).collect(toList());
  }
}
