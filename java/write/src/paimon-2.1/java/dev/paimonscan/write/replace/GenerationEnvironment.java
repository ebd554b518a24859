package dev.paimonscan.write.replace;

import java.util.List;
import java.util.Optional;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.catalog.SnapshotCommit;
import org.apache.paimon.partition.PartitionStatistics;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Instant;
import org.apache.paimon.table.PartitionModification;
import org.apache.paimon.utils.SnapshotLoader;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Keeps a table handle with the definition that it was loaded under. Every scan and commit asks the
 * environment, so the handle can stay of Paimon's own class.
 */
final class GenerationEnvironment extends CatalogEnvironment {
  private static final long serialVersionUID = 1L;

  /** The same handle with the catalog's own environment. */
  private final FileStoreTable stock;

  GenerationEnvironment(FileStoreTable stock) {
    this(stock, stock.catalogEnvironment());
  }

  private GenerationEnvironment(FileStoreTable stock, CatalogEnvironment own) {
    super(
        own.identifier(),
        own.uuid(),
        own.catalogLoader(),
        own.lockFactory(),
        own.lockContext(),
        own.catalogContext(),
        own.supportsVersionManagement(),
        // It has no getter, so the two methods that use it are passed on.
        false);
    this.stock = stock;
  }

  @Override
  public PartitionModification partitionModification() {
    return stock.catalogEnvironment().partitionModification();
  }

  @Override
  public CatalogEnvironment copy(Identifier identifier) {
    return stock.catalogEnvironment().copy(identifier);
  }

  @Override
  public SnapshotLoader snapshotLoader() {
    return new Latest();
  }

  @Override
  public SnapshotCommit snapshotCommit(SnapshotManager snapshots) {
    SnapshotCommit commit = super.snapshotCommit(snapshots);
    if (!snapshots.branch().equals(stock.snapshotManager().branch())) {
      return commit;
    }
    checkCurrent();
    return new CheckedCommit(commit);
  }

  private void checkCurrent() {
    if (Generation.pinAfter(stock.schemaManager(), stock.schema().id()) != null) {
      throw Generation.replaced(stock);
    }
  }

  @SuppressWarnings("try") // The interface says that close() may be interrupted.
  private final class CheckedCommit implements SnapshotCommit {
    private final SnapshotCommit commit;

    CheckedCommit(SnapshotCommit commit) {
      this.commit = commit;
    }

    @Override
    public boolean commit(
        String base, Snapshot snapshot, String branch, List<PartitionStatistics> statistics)
        throws Exception {
      checkCurrent();
      return commit.commit(base, snapshot, branch, statistics);
    }

    @Override
    public void close() throws Exception {
      commit.close();
    }
  }

  private final class Latest implements SnapshotLoader {
    private static final long serialVersionUID = 1L;

    @Override
    public Optional<Snapshot> load() {
      Snapshot latest = stock.snapshotManager().latestSnapshot();
      long schemaId = stock.schema().id();
      if (latest == null
          || latest.schemaId() <= schemaId && !latest.commitUser().startsWith(Job.PREFIX)) {
        return Optional.ofNullable(latest);
      }
      TableSchema pin = Generation.pinAfter(stock.schemaManager(), schemaId);
      return Optional.ofNullable(pin == null ? latest : Generation.lastBefore(pin, stock));
    }

    @Override
    public void rollback(Instant instant) {
      checkCurrent();
      stock.snapshotManager().rollback(instant);
    }

    @Override
    public SnapshotLoader copyWithBranch(String branch) {
      SnapshotLoader own = stock.catalogEnvironment().snapshotLoader();
      if (branch.equals(stock.snapshotManager().branch())) {
        return this;
      }
      return own == null ? null : own.copyWithBranch(branch);
    }
  }
}
