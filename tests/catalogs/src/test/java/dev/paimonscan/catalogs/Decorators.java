package dev.paimonscan.catalogs;

import static dev.paimonscan.catalogs.Warehouse.KEYED;

import dev.paimonscan.servers.CatalogServer;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.paimon.catalog.AbstractCatalog;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.DelegatedFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataTableScan;
import org.apache.paimon.table.source.InnerTableRead;
import org.apache.paimon.table.system.SystemTableLoader;

/** Scenarios with a decorator over a fallback table: a host's own, or Paimon's for privileges. */
final class Decorators {
  private static final String NO_PRIVILEGE = "NoPrivilegeException";

  private Decorators() {}

  static void planOwn(Warehouse warehouse, Reads reads) {
    reads.scenario(
        "a host's decorator keeps the fallback and its checks",
        () -> {
          fill(warehouse, "decorated");
          expectBothBranches(reads, () -> new Guard(warehouse.table("decorated"), true));
          expectRefusals(
              reads, () -> new Guard(warehouse.table("decorated"), false), "SecurityException");
        });
  }

  /**
   * This turns privileges on for the whole warehouse, so it has to come last. Paimon 2.1 has none
   * of these classes to compile against.
   */
  static void planPrivileges(CatalogServer server, Warehouse warehouse, Reads reads) {
    reads.scenario(
        "privileges are checked before the catalog is dropped",
        () -> {
          fill(warehouse, "private");
          AbstractCatalog catalog = (AbstractCatalog) warehouse.catalog;
          Class<?> manager = privilegeClass("FileBasedPrivilegeManager");
          Object root =
              manager
                  .getConstructor(String.class, FileIO.class, String.class, String.class)
                  .newInstance(catalog.warehouse(), catalog.fileIO(), "root", Warehouse.PASSWORD);
          manager.getMethod("initializePrivilege", String.class).invoke(root, Warehouse.PASSWORD);
          for (String user : new String[] {"reader", "stranger"}) {
            manager
                .getMethod("createUser", String.class, String.class)
                .invoke(root, user, Warehouse.PASSWORD);
          }
          Class<?> type = privilegeClass("PrivilegeType");
          manager
              .getMethod("grant", String.class, String.class, type)
              .invoke(root, "reader", "db.private", type.getField("SELECT").get(null));

          Warehouse reader = new Warehouse(server, "user=reader", "password=" + Warehouse.PASSWORD);
          expectBothBranches(reads, () -> reader.table("private"));
          Warehouse stranger =
              new Warehouse(server, "user=stranger", "password=" + Warehouse.PASSWORD);
          expectRefusals(reads, () -> stranger.table("private"), NO_PRIVILEGE);
          for (String name : Warehouse.withSystemTables("private")) {
            reads.sameOutcomeAsPaimon(reader.read(name));
            reads.sameOutcomeAsPaimon(stranger.read(name));
          }
        });
  }

  private static Class<?> privilegeClass(String name) throws ClassNotFoundException {
    return Class.forName("org.apache.paimon.privilege." + name);
  }

  private static void fill(Warehouse warehouse, String name) throws Exception {
    warehouse.createWithFallback(name, KEYED);
    warehouse.commit(name, "a 1 main");
    Warehouse.compact(warehouse.table(name), "a");
    warehouse.commit(name, "a 1 fresh");
    String old = name + "$branch_old";
    warehouse.commit(old, "a 1 hidden", "b 2 old");
    Warehouse.compact(warehouse.table(old), "a", "b");
    warehouse.commit(old, "b 2 fresh");
  }

  private static void expectBothBranches(Reads reads, Callable<FileStoreTable> table) {
    reads.expect(new Query("allowed", table::call), "p k v", "a 1 fresh", "b 2 fresh");
    reads.expect(over(table, "allowed", "ro"), "p k v", "a 1 main", "b 2 old");
    reads.expect(over(table, "allowed", "ro").where("p", "b"), "p k v", "b 2 old");
    reads.expect(
        over(table, "allowed", "ro").with("scan.mode=latest"), "p k v", "a 1 main", "b 2 old");
    for (String system : SystemTableLoader.SYSTEM_TABLES) {
      // Paimon's own $ro loses the fallback under a decorator.
      if (!system.matches("ro|row_tracking")) {
        reads.sameOutcomeAsPaimon(over(table, "allowed", system));
      }
    }
  }

  private static void expectRefusals(Reads reads, Callable<FileStoreTable> table, String reason) {
    reads.refused(new Query("denied", table::call), reason);
    reads.refused(new Query("denied", table::call).with("scan.snapshot-id=1"), reason);
    for (String system : SystemTableLoader.SYSTEM_TABLES) {
      if (system.matches("ro|audit_log|binlog|files")) {
        reads.refused(over(table, "denied", system), reason);
      } else if (!system.equals("row_tracking")) {
        reads.sameOutcomeAsPaimon(over(table, "denied", system));
      }
    }
  }

  private static Query over(Callable<FileStoreTable> table, String name, String system) {
    return new Query(name + "$" + system, () -> SystemTableLoader.load(system, table.call()));
  }

  @SuppressWarnings("serial")
  private static final class Guard extends DelegatedFileStoreTable {
    private final boolean allowed;

    Guard(FileStoreTable table, boolean allowed) {
      super(table);
      this.allowed = allowed;
    }

    private FileStoreTable checked() {
      if (!allowed) {
        throw new SecurityException("this user may not select");
      }
      return wrapped;
    }

    @Override
    public DataTableScan newScan() {
      return checked().newScan();
    }

    @Override
    public InnerTableRead newRead() {
      return checked().newRead();
    }

    @Override
    public FileStoreTable copy(Map<String, String> options) {
      return new Guard(wrapped.copy(options), allowed);
    }

    @Override
    public FileStoreTable copy(TableSchema schema) {
      return new Guard(wrapped.copy(schema), allowed);
    }

    @Override
    public FileStoreTable copyWithoutTimeTravel(Map<String, String> options) {
      return new Guard(wrapped.copyWithoutTimeTravel(options), allowed);
    }

    @Override
    public FileStoreTable copyWithLatestSchema() {
      return new Guard(wrapped.copyWithLatestSchema(), allowed);
    }

    @Override
    public FileStoreTable switchToBranch(String branch) {
      return new Guard(wrapped.switchToBranch(branch), allowed);
    }
  }
}
