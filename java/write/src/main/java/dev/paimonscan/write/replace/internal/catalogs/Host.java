package dev.paimonscan.write.replace.internal.catalogs;

import dev.paimonscan.write.replace.internal.hive.HiveHost;
import dev.paimonscan.write.replace.internal.job.Change;
import dev.paimonscan.write.replace.internal.job.Job;
import dev.paimonscan.write.replace.internal.paimon.Line;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.snapshots.Snapshots;
import java.io.IOException;
import java.time.Duration;
import java.util.ConcurrentModificationException;
import java.util.concurrent.Callable;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.DelegateCatalog;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;

/** The steps of a replace that depend on the kind of catalog, for one table. */
public abstract class Host {
  /** How long a publisher may give no sign of life before others take over by themselves. */
  public static final Duration SILENCE = Duration.ofMinutes(1);

  /** The catalog without caches and other decorators. */
  public final Catalog catalog;

  public final Identifier identifier;

  Host(Catalog catalog, Identifier identifier) {
    this.catalog = catalog;
    this.identifier = identifier;
  }

  public static Host of(Catalog decorated, Identifier identifier) {
    Line.FEATURE.require();
    if (!identifier.getBranchNameOrDefault().equals("main")
        || identifier.getSystemTableName() != null) {
      throw new UnsupportedOperationException("it is a branch or a system table");
    }
    Catalog catalog = decorated;
    while (catalog instanceof DelegateCatalog) {
      PaimonLine.checkPrivileges(catalog, identifier);
      catalog = ((DelegateCatalog) catalog).wrapped();
    }
    if (catalog instanceof FileSystemCatalog) {
      return new StorageHost(catalog, identifier);
    }
    // By name, since Hive's classes may be absent.
    for (Class<?> type = catalog.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals("org.apache.paimon.hive.HiveCatalog")) {
        return HiveHost.create(catalog, identifier);
      }
    }
    return PaimonLine.otherHost(catalog, identifier);
  }

  /** Not every decorator passes this on to the cache beneath it. */
  public static void invalidate(Catalog catalog, Identifier identifier) {
    catalog.invalidateTable(identifier);
    if (catalog instanceof DelegateCatalog) {
      invalidate(((DelegateCatalog) catalog).wrapped(), identifier);
    }
  }

  public final FileStoreTable load() throws Catalog.TableNotExistException {
    Table table = catalog.getTable(identifier);
    if (!(table instanceof FileStoreTable)
        || !table.options().getOrDefault("type", "table").trim().equalsIgnoreCase("table")) {
      throw new UnsupportedOperationException("it is not a Paimon data table");
    }
    return (FileStoreTable) table;
  }

  public final ConcurrentModificationException conflict(String reason) {
    return new ConcurrentModificationException(
        identifier.getFullName() + " was not replaced: " + reason);
  }

  /** Brings back a name that a dead job had taken away. Returns whether there was one. */
  public boolean restoreName(Duration idle) throws Exception {
    return false;
  }

  /** Throws if the change cannot be made safely. It changes nothing. */
  public abstract void checkSafe(FileStoreTable table, Change change);

  /** Lets the catalog judge the new definition, unless it has done so in this process. */
  public void validate(Job job) throws Exception {}

  /**
   * Runs under the catalog's lock, if any. A lock of ours that is silent for {@code idle} is dead.
   */
  public abstract <T> T exclusively(FileStoreTable table, Duration idle, Callable<T> work)
      throws Exception;

  /** Commits the step unless its id is taken. */
  public abstract boolean commit(Job job, Snapshot latest, Snapshots.Step step) throws Exception;

  /**
   * Commits the job's anchor, unless the old snapshot serves. Returns false if another came first.
   */
  final boolean anchor(Job job) throws Exception {
    return job.anchorId() == job.oldSnapshotId
        || commit(job, job.oldSnapshot, Snapshots.unchanged(job, job.oldSnapshot));
  }

  /** What the catalog needs just before {@link #pin}. */
  public void prepare(Job job) throws Exception {}

  /** Whether something of {@link #prepare} is left to undo. */
  public boolean hasPrepared(Job job) throws Exception {
    return false;
  }

  /** The commit point of a new definition. Returns false if another change came first. */
  public abstract boolean pin(Job job) throws Exception;

  /** Sees to it that a {@link #pin} that is still on its way cannot land. */
  public abstract void forestallPin(Job job) throws Exception;

  /** Whether a pin that has landed must go again, because a commit came too close to it. */
  public boolean isOvertaken(Job job) throws IOException {
    return false;
  }

  /**
   * The schema that the fold's snapshots name. A branch gets the schemas only up to that of its
   * first snapshot, so the best is the one that will lift the pin.
   */
  public abstract long schemaOfFold(Job job);

  /** Takes back what was done before the commit point. */
  public void undo(Job job) throws Exception {}

  public abstract void unpin(Job job) throws Exception;

  /** What the catalog needs once the table is whole. */
  public void finish(Job job) throws Exception {}
}
