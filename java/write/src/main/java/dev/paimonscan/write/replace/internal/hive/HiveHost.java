package dev.paimonscan.write.replace.internal.hive;

import dev.paimonscan.write.replace.internal.catalogs.Host;
import dev.paimonscan.write.replace.internal.catalogs.StorageHost;
import dev.paimonscan.write.replace.internal.files.Storage;
import dev.paimonscan.write.replace.internal.job.Change;
import dev.paimonscan.write.replace.internal.job.Ending;
import dev.paimonscan.write.replace.internal.job.Job;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.paimon.catalog.AbstractCatalog;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.client.ClientPool;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.hive.HiveCatalogLockContext;
import org.apache.paimon.hive.pool.CachedClientPool;
import org.apache.paimon.options.CatalogOptions;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.thrift.TException;

/**
 * Hive reads schemas from storage too, so the protocol is the same, under the metastore's lock and
 * with the entry swapped just before the commit point.
 */
public final class HiveHost extends StorageHost {
  private final HiveCatalogLockContext context;
  private final ClientPool<IMetaStoreClient, TException> clients;
  private final String database;
  private final String name;
  private final HiveEntry entry;
  private final HiveGrants grants;

  /** The entry that the metastore made of the new definition. */
  private Table template;

  private HiveLock held;
  private Path journalPath;
  private FileIO io;

  private HiveHost(Catalog catalog, Identifier identifier) {
    super(catalog, identifier);
    context = (HiveCatalogLockContext) ((AbstractCatalog) catalog).lockContext().get();
    clients =
        new CachedClientPool(
            context.hiveConf().conf(), context.options(), context.clientClassName());
    database = identifier.getDatabaseName().toLowerCase(Locale.ROOT);
    name = identifier.getTableName().toLowerCase(Locale.ROOT);
    entry = new HiveEntry(clients, database, name);
    grants = new HiveGrants(clients);
  }

  /** Returns a {@code Host}, so that its callers link without Hive. */
  public static Host create(Catalog catalog, Identifier identifier) {
    return new HiveHost(catalog, identifier);
  }

  /** The metastore's lock is always taken, so it must have locks. */
  @Override
  public void checkSafe(FileStoreTable table, Change change) {
    try {
      if (!isInThisProcess()) {
        // On a name of its own, so that it waits for nobody.
        Identifier free = Identifier.create(database, "paimon_scan_" + UUID.randomUUID());
        new HiveLock(clients, free, SILENCE, SILENCE).close();
      }
    } catch (IOException | TException | RuntimeException | LinkageError failure) {
      throw new UnsupportedOperationException(
          "the metastore cannot lock tables ("
              + failure
              + "). Use a metastore service, with Hive's transaction tables in its database",
          failure);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  @Override
  public <T> T exclusively(FileStoreTable table, Duration idle, Callable<T> work) throws Exception {
    String type = context.options().get(CatalogOptions.LOCK_TYPE);
    boolean alsoAnother = table != null && type != null && !type.trim().equalsIgnoreCase("hive");
    Callable<T> locked = alsoAnother ? () -> super.exclusively(table, idle, work) : work;
    if (isInThisProcess()) {
      synchronized (HiveHost.class) {
        return locked.call();
      }
    }
    Duration patience = context.options().get(CatalogOptions.LOCK_ACQUIRE_TIMEOUT);
    try (HiveLock lock = new HiveLock(clients, identifier, idle, patience)) {
      held = lock;
      return locked.call();
    }
  }

  /**
   * Spark's default metastore is embedded, on a Derby database that only one process can open. It
   * has neither the tables nor the connection pool that Hive's locks need.
   */
  private boolean isInThisProcess() {
    Configuration settings = context.hiveConf().conf();
    return settings.getTrimmed("hive.metastore.uris", "").isEmpty()
        && settings.getTrimmed("javax.jdo.option.ConnectionURL", "").matches("jdbc:derby:(?!//).*");
  }

  /** Creates and drops a table with the new definition. */
  @Override
  public void validate(Job job) throws Exception {
    if (job.change == Change.ROWS || template != null) {
      return;
    }
    TableSchema schema = job.schema;
    Map<String, String> options = new HashMap<>(schema.options());
    options.keySet().removeIf(key -> key.equals("path") || key.matches("scan\\..*-branch"));
    try {
      catalog.createTable(
          scratch(job),
          new Schema(
              schema.fields(),
              schema.partitionKeys(),
              schema.primaryKeys(),
              options,
              schema.comment()),
          false);
      template = new HiveEntry(clients, database, scratch(job).getObjectName()).get();
    } finally {
      dropScratch(job);
    }
  }

  @Override
  public void prepare(Job job) throws Exception {
    Path path = journalPath();
    HiveJournal left = HiveJournal.read(io(), path);
    if (left != null) {
      // Its job died, and has no pin, or this one would not have come so far.
      Job dead = Job.read(job.table, left.job);
      if (dead != null) {
        new Ending(this, dead).settle();
      }
      Storage.delete(io(), path);
    }
    Table old = entry.get();
    HiveJournal journal =
        new HiveJournal(job.id, job.table.location(), old, entry.partitions(), grants.on(old));
    journal.write(io(), path);
    try {
      Table redefined = HiveEntry.redefined(old, template);
      entry.put(redefined);
      grants.restore(redefined, journal.grants);
    } catch (TException | RuntimeException failure) {
      // At once, since the name may be missing.
      try {
        undo(job);
      } catch (IOException alsoFailed) {
        alsoFailed.addSuppressed(failure);
        throw alsoFailed;
      }
      throw failure;
    }
  }

  @Override
  public boolean hasPrepared(Job job) throws Exception {
    HiveJournal journal = HiveJournal.read(io(), journalPath());
    return journal != null && journal.job.equals(job.id);
  }

  @Override
  public boolean pin(Job job) throws Exception {
    if (held != null) {
      held.checkHeld();
    }
    return super.pin(job);
  }

  @Override
  public void undo(Job job) throws Exception {
    super.undo(job);
    dropScratch(job);
    HiveJournal journal = HiveJournal.read(io(), journalPath());
    if (journal != null && journal.job.equals(job.id)) {
      restore(journal);
      if (job.schemas.latest().get().id() != job.oldSchemaId) {
        // Somebody may have altered the table since the journal was written.
        catalog.repairTable(identifier);
      }
    }
  }

  @Override
  public boolean restoreName(Duration idle) throws Exception {
    if (entry.get() != null || !hasDatabase() || !io().exists(journalPath())) {
      return false;
    }
    return exclusively(
        null,
        idle,
        () -> {
          HiveJournal journal = HiveJournal.read(io(), journalPath());
          // A job that has recorded its intent had swapped the entry, so a user dropped that.
          boolean taken =
              journal != null
                  && entry.get() == null
                  && Job.isBeforeIntent(io(), journal.location, journal.job);
          if (taken) {
            restore(journal);
          }
          return taken;
        });
  }

  @Override
  public void finish(Job job) throws Exception {
    if (hasPrepared(job)) {
      Storage.delete(io(), journalPath());
    }
    FileStoreTable table = load();
    if (table.partitionKeys().isEmpty() || !table.coreOptions().partitionedTableInMetastore()) {
      return;
    }
    // Listed first, so that a partition which a writer adds meanwhile is not dropped.
    List<Partition> registered = entry.partitions();
    Set<List<String>> live = partitionValues(table);
    for (String branch : Job.usersBranches(table)) {
      live.addAll(partitionValues(table.switchToBranch(branch)));
    }
    entry.dropAllBut(registered, live);
    catalog.repairTable(identifier);
  }

  private static Set<List<String>> partitionValues(FileStoreTable table) {
    Set<List<String>> values = new HashSet<>();
    for (BinaryRow partition : table.store().newScan().listPartitions()) {
      values.add(
          new ArrayList<>(
              PaimonLine.partitionComputer(table).generatePartValues(partition).values()));
    }
    return values;
  }

  private void restore(HiveJournal journal) throws Exception {
    Path path = journalPath();
    try {
      entry.put(journal.entry);
      entry.add(journal.partitions);
      grants.restore(journal.entry, journal.grants);
    } catch (TException | RuntimeException failure) {
      throw new IOException(
          "its metastore entry could not be restored, and needs manual recovery. No row is lost."
              + " Once the metastore works, run recover, which reads the entry from the journal "
              + path,
          failure);
    }
    Storage.delete(io(), path);
  }

  private Identifier scratch(Job job) {
    return Identifier.create(database, job.name().replace('-', '_'));
  }

  private void dropScratch(Job job) throws Exception {
    String scratch = scratch(job).getObjectName();
    Path location = ((AbstractCatalog) catalog).getTableLocation(scratch(job));
    HiveEntry scratchEntry = new HiveEntry(clients, database, scratch);
    if (scratchEntry.get() != null) {
      scratchEntry.drop();
    }
    io().delete(location, true);
  }

  /** In the database's folder, which can be found when the table's entry is missing. */
  private Path journalPath() throws TException, InterruptedException {
    if (journalPath == null) {
      Database found = clients.run(client -> client.getDatabase(database));
      String folder = found.getParameters().getOrDefault("paimon_location", found.getLocationUri());
      journalPath = new Path(folder, "." + Job.PREFIX + name + ".json");
    }
    return journalPath;
  }

  private boolean hasDatabase() throws TException, InterruptedException {
    try {
      return journalPath() != null;
    } catch (NoSuchObjectException absent) {
      return false;
    }
  }

  private FileIO io() throws IOException, TException, InterruptedException {
    if (io == null) {
      io = PaimonLine.fileIO(catalog, context.hiveConf().conf(), journalPath());
    }
    return io;
  }
}
