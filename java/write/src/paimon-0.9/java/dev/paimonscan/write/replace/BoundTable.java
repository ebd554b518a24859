package dev.paimonscan.write.replace;

import dev.paimonscan.compat.Call;
import dev.paimonscan.compat.StandIn;
import dev.paimonscan.write.replace.internal.paimon.Copies;
import dev.paimonscan.write.replace.internal.snapshots.Barrier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.paimon.CoreOptions.StartupMode;
import org.apache.paimon.Snapshot;
import org.apache.paimon.operation.Lock;
import org.apache.paimon.stats.Statistics;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.source.DataTableScan;

/**
 * A handle from {@link ReplaceSafeTables#load}, on Paimon 0.9. This line asks nobody for the latest
 * snapshot, and a commit meets the catalog only in its lock.
 */
final class BoundTable extends GenerationTable {
  private static final long serialVersionUID = 1L;

  BoundTable(FileStoreTable table, Generation generation) {
    super(table, generation);
  }

  static FileStoreTable of(Generation generation) {
    return new BoundTable(generation.stock, generation);
  }

  @Override
  FileStoreTable unbound() {
    return wrapped;
  }

  @Override
  public DataTableScan newScan() {
    return coreOptions().startupMode() == StartupMode.LATEST_FULL
        ? StandIn.of(DataTableScan.class, new CheckedScan())
        : super.newScan();
  }

  /** This line takes those of the latest snapshot, whichever it reads. */
  @Override
  public Optional<Statistics> statistics() {
    Snapshot latest = snapshotManager().latestSnapshot();
    return latest == null || Barrier.isOn(latest)
        ? Optional.empty()
        : store().newStatsFileHandler().readStats(latest);
  }

  @Override
  public TableCommitImpl newCommit(String user) {
    checkNotTravelled();
    generation.checkWritable();
    CatalogEnvironment own = catalogEnvironment();
    CatalogEnvironment checking =
        new CatalogEnvironment(
            own.identifier(),
            () -> new CheckingLock(own.lockFactory().create()),
            own.metastoreClientFactory(),
            own.lineageMetaFactory());
    return Copies.withEnvironment(wrapped, checking).newCommit(user);
  }

  private final class CheckingLock implements Lock {
    private final Lock lock;

    CheckingLock(Lock lock) {
      this.lock = lock;
    }

    @Override
    public <T> T runWithLock(Callable<T> commit) throws Exception {
      return lock.runWithLock(
          () -> {
            generation.checkWritable();
            return commit.call();
          });
    }

    @Override
    public void close() throws Exception {
      lock.close();
    }
  }

  /** Plans, and if the table was replaced by then, plans its last old snapshot instead. */
  private final class CheckedScan implements StandIn.Handler {
    private final List<Call> settings = new ArrayList<>();
    private final DataTableScan scan = wrapped.newScan();

    @Override
    public Object handle(Object self, Call call) {
      Object result = null;
      RuntimeException failure = null;
      try {
        result = call.on(scan);
      } catch (RuntimeException perhapsOfNewFiles) {
        failure = perhapsOfNewFiles;
      }
      if (result == scan) {
        settings.add(call);
        return self;
      }
      boolean ended = generation.end() != null;
      // It also tells of a rollback across a replace.
      Snapshot last = ended || schema().id() > 1 ? generation.latest() : null;
      if (!ended) {
        if (failure != null) {
          throw failure;
        }
        return result;
      }
      if (last == null) {
        throw generation.replaced();
      }
      DataTableScan old =
          wrapped
              .copyWithoutTimeTravel(
                  Collections.singletonMap("scan.snapshot-id", Long.toString(last.id())))
              .newScan();
      settings.forEach(setting -> setting.on(old));
      return call.on(old);
    }
  }
}
