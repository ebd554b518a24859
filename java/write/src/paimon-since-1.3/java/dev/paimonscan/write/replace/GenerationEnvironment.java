package dev.paimonscan.write.replace;

import dev.paimonscan.compat.StandIn;
import dev.paimonscan.write.replace.internal.snapshots.RunningJobs;
import java.util.Optional;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.catalog.SnapshotCommit;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.Instant;
import org.apache.paimon.utils.SnapshotLoader;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Keeps Paimon's own table classes to a {@link Generation}. Every scan asks the environment for the
 * latest snapshot, and every attempt at a commit goes through it.
 */
final class GenerationEnvironment extends CopiedEnvironment {
  private static final long serialVersionUID = 1L;

  private final Generation generation;

  GenerationEnvironment(Generation generation) {
    super(generation.stock.catalogEnvironment());
    this.generation = generation;
  }

  @Override
  public CatalogEnvironment copy(Identifier identifier) {
    return generation.stock.catalogEnvironment().copy(identifier);
  }

  @Override
  public SnapshotLoader snapshotLoader() {
    return new Latest();
  }

  @Override
  public SnapshotCommit snapshotCommit(SnapshotManager snapshots) {
    generation.checkWritable();
    SnapshotCommit commit = generation.stock.catalogEnvironment().snapshotCommit(snapshots);
    return StandIn.of(
        SnapshotCommit.class,
        (self, call) -> {
          Object[] arguments = call.arguments();
          for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof Snapshot) {
              arguments[i] = checked((Snapshot) arguments[i]);
            }
          }
          return call.with(commit, arguments);
        });
  }

  private Snapshot checked(Snapshot snapshot) {
    generation.checkWritable();
    new Rollbacks(generation).checkCommitted(snapshot);
    return RunningJobs.fenced(snapshot);
  }

  private final class Latest implements SnapshotLoader {
    private static final long serialVersionUID = 1L;

    @Override
    public Optional<Snapshot> load() {
      return Optional.ofNullable(generation.latest());
    }

    @Override
    public void rollback(Instant instant) {
      generation.stock.snapshotManager().rollback(instant);
    }

    @Override
    public SnapshotLoader copyWithBranch(String branch) {
      if (branch.equals(generation.stock.snapshotManager().branch())) {
        return this;
      }
      SnapshotLoader own = generation.stock.catalogEnvironment().snapshotLoader();
      return own == null ? null : own.copyWithBranch(branch);
    }
  }
}
