package dev.paimonscan.table.internal.builder;

import dev.paimonscan.ScanException;
import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.compat.ReadInternals;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.paimon.CoreOptions.StartupMode;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataTableScan;
import org.apache.paimon.utils.JsonSerdeUtil;

/**
 * The snapshots that a batch scan of one branch reads, fixed now and bounded by what its catalog
 * has published. The options are resolved by Paimon's own starting scanner, so that the rules and
 * the errors are those of the host's release.
 */
public final class BranchView {
  private final FileStoreTable table;

  /** The newest published snapshot, or {@code null} if there is none. */
  public final Snapshot latest;

  /** The snapshot to read, or the end of the range; {@code null} for no rows. */
  private Snapshot end;

  private final Map<String, Object> refinements = new LinkedHashMap<>();

  public BranchView(FileStoreTable table) {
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
  public static void checkPublished(FileStoreTable branch) {
    if (branch.catalogEnvironment().supportsVersionManagement() && !readsLatest(branch)) {
      new BranchView(branch);
    }
  }

  public static boolean readsLatest(FileStoreTable branch) {
    StartupMode mode = branch.coreOptions().startupMode();
    return mode == StartupMode.LATEST_FULL || mode == StartupMode.LATEST;
  }

  public static void checkPublished(FileStoreTable table, Snapshot snapshot, Snapshot latest) {
    if (snapshot != null && (latest == null || snapshot.id() > latest.id())) {
      throw new ScanException.Invalid(
          "snapshot " + snapshot.id() + " of " + table.name() + " has not been published");
    }
  }

  /** An entry of a metadata split's {@code scans}. */
  public Map<String, Object> toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("branch", table.coreOptions().branch());
    json.put("snapshot", toJson(end));
    if (end != null) {
      json.putAll(refinements);
    }
    return json;
  }

  public static Object toJson(Snapshot snapshot) {
    return snapshot == null ? null : JsonSerdeUtil.fromJson(snapshot.toJson(), Map.class);
  }

  private void resolve(Object scanner) {
    Map<String, Object> range = new LinkedHashMap<>();
    if (ReadInternals.FULL_SCANNER.isOn(scanner)) {
      end = latest;
    } else if (ReadInternals.CREATED_SINCE.isOn(scanner)) {
      end = latest;
      refinements.put("createdSince", ReadInternals.CREATED_SINCE.get(scanner));
    } else if (ReadInternals.COMPACTED_SCANNER.isOn(scanner)
        || ReadInternals.FULL_COMPACTED_SCANNER.isOn(scanner)) {
      Long picked = ReadInternals.FIRST_SNAPSHOT_ID.get(scanner);
      end = picked == null ? latest : snapshot(picked);
    } else if (ReadInternals.DELTA_LAST_ID.isOn(scanner)) {
      long after = ReadInternals.FIRST_SNAPSHOT_ID.<Long>get(scanner);
      long last = ReadInternals.DELTA_LAST_ID.<Long>get(scanner);
      end = last > after ? snapshot(last) : null;
      range.put(
          "mode", ReadInternals.DELTA_MODE.<Enum<?>>get(scanner).name().toLowerCase(Locale.ROOT));
      range.put("after", after);
      refinements.put("incremental", range);
    } else if (ReadInternals.DIFF_END.isOn(scanner)) {
      end = ReadInternals.DIFF_END.get(scanner);
      range.put("mode", "diff");
      range.put("before", toJson(ReadInternals.DIFF_START.get(scanner)));
      refinements.put("incremental", range);
    } else if (!ReadInternals.EMPTY_SCANNER.isOn(scanner)) {
      String unknown = "the scan mode " + table.coreOptions().startupMode() + " is unknown";
      end =
          ReadInternals.TRAVELLED_TO.stream()
              .filter(method -> method.isOn(scanner))
              .findAny()
              .orElseThrow(() -> new Unsupported(unknown))
              .call(scanner);
    }
  }

  private Snapshot snapshot(long id) {
    return latest != null && latest.id() == id ? latest : table.snapshotManager().snapshot(id);
  }

  private static Object startingScanner(DataTableScan scan) {
    if (ReadInternals.UNDER_EVOLUTION_SCAN.isOn(scan)) {
      return startingScanner(ReadInternals.UNDER_EVOLUTION_SCAN.get(scan));
    }
    if (!ReadInternals.CREATE_SCANNER.isOn(scan)) {
      throw new Unsupported(
          "the planner " + scan.getClass().getName() + " does not tell its snapshot");
    }
    return ReadInternals.CREATE_SCANNER.call(scan, false);
  }
}
