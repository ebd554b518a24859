package dev.paimonscan.write.replace.internal.catalogs;

import dev.paimonscan.write.replace.internal.job.Change;
import dev.paimonscan.write.replace.internal.job.Job;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.snapshots.Snapshots;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.catalog.SnapshotCommit;
import org.apache.paimon.manifest.PartitionEntry;
import org.apache.paimon.partition.PartitionStatistics;
import org.apache.paimon.table.FileStoreTable;

/** A REST catalog as far as new rows go. A new definition needs a call that Paimon 1.3 lacks. */
public class RestRowsHost extends Host {
  public RestRowsHost(Catalog catalog, Identifier identifier) {
    super(catalog, identifier);
  }

  @Override
  public void checkSafe(FileStoreTable table, Change change) {
    if (change != Change.ROWS) {
      throw noPins();
    }
  }

  @Override
  public final <T> T exclusively(FileStoreTable table, Duration idle, Callable<T> work)
      throws Exception {
    return work.call();
  }

  @Override
  public final boolean commit(Job job, Snapshot latest, Snapshots.Step step) throws Exception {
    List<PartitionStatistics> statistics = new ArrayList<>();
    for (PartitionEntry partition : PartitionEntry.merge(step.delta)) {
      statistics.add(partition.toPartitionStatistics(PaimonLine.partitionComputer(job.table)));
    }
    try (SnapshotCommit commit =
        job.table.catalogEnvironment().snapshotCommit(job.table.snapshotManager())) {
      return PaimonLine.commit(commit, latest, step.snapshot, statistics);
    }
  }

  /** A server may check that a snapshot's schema exists. */
  @Override
  public final long schemaOfFold(Job job) {
    return job.schema.id();
  }

  @Override
  public boolean pin(Job job) throws Exception {
    throw noPins();
  }

  @Override
  public void forestallPin(Job job) throws Exception {
    throw noPins();
  }

  @Override
  public void unpin(Job job) throws Exception {
    throw noPins();
  }

  /** Only a newer Paimon can have begun a job that needs more than its files deleted. */
  @Override
  public void undo(Job job) throws Exception {
    if (job.change != Change.ROWS) {
      throw noPins();
    }
  }

  private static UnsupportedOperationException noPins() {
    return new UnsupportedOperationException(
        "on a REST catalog, a new definition needs Paimon 2.1");
  }
}
