package dev.paimonscan.trino.catalog;

import dev.paimonscan.compat.ReadInternals;
import java.util.HashMap;
import java.util.Map;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.ChainGroupReadTable;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.snapshot.TimeTravelUtil;

/** Fixes the snapshot that a table is read at, so that all scans of a query agree. */
final class Snapshots {
  private Snapshots() {}

  /**
   * The table keeps its schema. Each branch is pinned by itself, since Paimon would take a fallback
   * branch back to the time of main's snapshot.
   */
  static FileStoreTable pin(FileStoreTable table) {
    if (!(table instanceof FallbackReadFileStoreTable pair)) {
      return pinBranch(table);
    }
    FileStoreTable own = pin(pair.wrapped());
    FileStoreTable other = pin(pair.other());
    return pair instanceof ChainGroupReadTable
        ? new ChainGroupReadTable(own, other)
        : new FallbackReadFileStoreTable(
            own, other, ReadInternals.OWN_BRANCH_FIRST.<Boolean>get(pair));
  }

  private static FileStoreTable pinBranch(FileStoreTable branch) {
    Snapshot snapshot;
    switch (branch.coreOptions().startupMode()) {
      case LATEST, LATEST_FULL -> snapshot = branch.snapshotManager().latestSnapshot();
      case FROM_TIMESTAMP -> snapshot = TimeTravelUtil.tryTravelToSnapshot(branch).orElseThrow();
      default -> {
        return branch;
      }
    }
    Map<String, String> options = new HashMap<>();
    options.put(CoreOptions.SCAN_TIMESTAMP.key(), null);
    options.put(CoreOptions.SCAN_TIMESTAMP_MILLIS.key(), null);
    if (snapshot == null) {
      // No id stands for the empty table, but no file is ever this young.
      options.put(
          CoreOptions.SCAN_MODE.key(), CoreOptions.StartupMode.FROM_FILE_CREATION_TIME.toString());
      options.put(CoreOptions.SCAN_FILE_CREATION_TIME_MILLIS.key(), Long.toString(Long.MAX_VALUE));
    } else {
      options.put(CoreOptions.SCAN_MODE.key(), CoreOptions.StartupMode.FROM_SNAPSHOT.toString());
      options.put(CoreOptions.SCAN_SNAPSHOT_ID.key(), Long.toString(snapshot.id()));
    }
    return branch.copyWithoutTimeTravel(options);
  }
}
