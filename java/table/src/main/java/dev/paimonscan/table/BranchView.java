package dev.paimonscan.table;

import dev.paimonscan.ScanException;
import dev.paimonscan.ScanException.Unsupported;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.paimon.CoreOptions.StartupMode;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataTableScan;
import org.apache.paimon.table.source.snapshot.AbstractStartingScanner;
import org.apache.paimon.utils.JsonSerdeUtil;

/**
 * The snapshots that a batch scan of one branch reads, fixed now and bounded by what its catalog
 * has published. The options are resolved by Paimon's own starting scanner, so that the rules and
 * the errors are those of the host's release.
 */
final class BranchView {
  private final FileStoreTable table;

  /** The newest published snapshot, or {@code null} if there is none. */
  final Snapshot latest;

  /** The snapshot to read, or the end of the range; {@code null} for no rows. */
  private Snapshot end;

  private final Map<String, Object> refinements = new LinkedHashMap<>();

  BranchView(FileStoreTable table) {
    this.table = table;
    Object scanner = startingScanner(table.newScan());
    // Asked after the options were resolved, so that a commit in between cannot put them above it.
    latest = table.snapshotManager().latestSnapshot();
    resolve(scanner);
    checkPublished(table, end, latest);
  }

  /**
   * Storage can be ahead of a catalog that keeps the snapshots, and a tag or a diff reads storage
   * without asking.
   */
  static void checkPublished(FileStoreTable branch) {
    if (branch.catalogEnvironment().supportsVersionManagement() && !readsLatest(branch)) {
      new BranchView(branch);
    }
  }

  static boolean readsLatest(FileStoreTable branch) {
    StartupMode mode = branch.coreOptions().startupMode();
    return mode == StartupMode.LATEST_FULL || mode == StartupMode.LATEST;
  }

  static void checkPublished(FileStoreTable table, Snapshot snapshot, Snapshot latest) {
    if (snapshot != null && (latest == null || snapshot.id() > latest.id())) {
      throw new ScanException.Invalid(
          "snapshot " + snapshot.id() + " of " + table.name() + " has not been published");
    }
  }

  /** An entry of a metadata split's {@code scans}. */
  Map<String, Object> toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("branch", table.coreOptions().branch());
    json.put("snapshot", toJson(end));
    if (end != null) {
      json.putAll(refinements);
    }
    return json;
  }

  static Object toJson(Snapshot snapshot) {
    return snapshot == null ? null : JsonSerdeUtil.fromJson(snapshot.toJson(), Map.class);
  }

  private void resolve(Object scanner) {
    String kind = scanner.getClass().getSimpleName().replace("StartingScanner", "");
    Map<String, Object> range = new LinkedHashMap<>();
    switch (kind) {
      case "EmptyResult":
        break;
      case "Full":
        end = latest;
        break;
      case "FileCreationTime":
        end = latest;
        refinements.put("createdSince", field(scanner, "startupMillis"));
        break;
      case "Compacted":
      case "FullCompacted":
        Long picked = start(scanner);
        end = picked == null ? latest : snapshot(picked);
        break;
      case "IncrementalDelta":
        long last = (Long) field(scanner, "endingSnapshotId");
        end = last > start(scanner) ? snapshot(last) : null;
        range.put("mode", ((Enum<?>) field(scanner, "scanMode")).name().toLowerCase(Locale.ROOT));
        range.put("after", start(scanner));
        refinements.put("incremental", range);
        break;
      case "IncrementalDiff":
        end = (Snapshot) field(scanner, "end");
        range.put("mode", "diff");
        range.put("before", toJson((Snapshot) field(scanner, "start")));
        refinements.put("incremental", range);
        break;
      default:
        if (!kind.startsWith("StaticFrom")) {
          throw new Unsupported(
              "the scan mode " + table.coreOptions().startupMode() + " is unknown");
        }
        end = (Snapshot) Members.call(scanner, "getSnapshot");
    }
  }

  private Snapshot snapshot(long id) {
    return latest != null && latest.id() == id ? latest : table.snapshotManager().snapshot(id);
  }

  private static Long start(Object scanner) {
    return (Long)
        Members.fieldOr(scanner, AbstractStartingScanner.class, "startingSnapshotId", null);
  }

  private static Object field(Object scanner, String name) {
    Object absent = new Object();
    Object value = Members.fieldOr(scanner, scanner.getClass(), name, absent);
    if (value == absent) {
      throw new Unsupported(scanner.getClass().getName() + " has no field " + name);
    }
    return value;
  }

  private static Object startingScanner(DataTableScan scan) {
    for (Class<?> owner = scan.getClass(); owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.getName().equals("createStartingScanner") && method.getParameterCount() == 1) {
          return Members.invoke(method, scan, false);
        }
      }
    }
    DataTableScan inner = Members.fieldOfType(scan, DataTableScan.class);
    if (inner == null) {
      throw new Unsupported(
          "the planner " + scan.getClass().getName() + " does not tell its snapshot");
    }
    return startingScanner(inner);
  }
}
