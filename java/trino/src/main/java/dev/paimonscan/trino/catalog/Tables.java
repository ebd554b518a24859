package dev.paimonscan.trino.catalog;

import com.google.common.collect.Maps;
import dev.paimonscan.trino.Failure;
import dev.paimonscan.trino.handles.TableVersion;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.snapshot.TimeTravelUtil;
import org.apache.paimon.table.system.SystemTableLoader;

/** The tables of one transaction. Each is loaded once, and keeps the snapshot that it had then. */
public final class Tables {
  /**
   * A filesystem catalog would follow a name that is a path, past the warehouse and Trino's access
   * rules. And Paimon takes an empty branch for main.
   */
  private static final Pattern NO_NAME =
      Pattern.compile("[/\\\\]|^\\.{0,2}(\\$|$)|\\$branch_\\s*(\\$|$)");

  /** What a table may store of its own time travel, which a query's overrules. */
  private static final List<String> TRAVEL_OPTIONS =
      List.of(
          "scan.mode",
          "scan.snapshot-id",
          "scan.tag-name",
          "scan.version",
          "scan.timestamp",
          "scan.timestamp-millis",
          "scan.watermark",
          "scan.creation-time-millis",
          "scan.file-creation-time-millis");

  private final Warehouse warehouse;
  private final Map<Identifier, Optional<Table>> loaded = new HashMap<>();
  private final Map<Identifier, FileStoreTable> pinned = new HashMap<>();
  private final Map<TableVersion, SeenTable> seen = new HashMap<>();

  public Tables(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** The {@code paimon-scan.*} options among these. */
  public static Map<String, String> settingsIn(Map<String, String> options) {
    return Map.copyOf(Maps.filterKeys(options, key -> key.startsWith("paimon-scan.")));
  }

  /** Finds what a query calls {@code name}, such as {@code orders$branch_audit$files}. */
  public synchronized Optional<TableVersion> find(SchemaTableName name) {
    if (NO_NAME.matcher(name.getSchemaName()).find()
        || NO_NAME.matcher(name.getTableName()).find()) {
      return Optional.empty();
    }
    // It would show the catalog's credentials to every user.
    if (name.toString().startsWith("sys.catalog_options")) {
      return Optional.empty();
    }
    Identifier asked = Identifier.create(name.getSchemaName(), name.getTableName());
    String system;
    try {
      system = asked.getSystemTableName();
    } catch (IllegalArgumentException tooManyDollars) {
      return Optional.empty();
    }
    if (system != null && !SystemTableLoader.SYSTEM_TABLES.contains(system)) {
      return Optional.empty();
    }
    return existing(withoutSystemTable(asked))
        .filter(found -> system == null || load(found).orElseThrow() instanceof FileStoreTable)
        .map(
            found ->
                new TableVersion(
                    found.getDatabaseName(),
                    new Identifier(
                            found.getDatabaseName(),
                            found.getTableName(),
                            found.getBranchName(),
                            system)
                        .getObjectName(),
                    Map.of()));
  }

  /**
   * The table as the catalog gave it, without the system table and the time travel of {@code
   * version}.
   */
  public synchronized Table under(TableVersion version) {
    Identifier name = withoutSystemTable(version.identifier());
    return load(name)
        .orElseThrow(
            () ->
                new TableNotFoundException(
                    new SchemaTableName(name.getDatabaseName(), name.getObjectName())));
  }

  public synchronized SeenTable get(TableVersion version) {
    return seen.computeIfAbsent(
        version, key -> Failure.PAIMON_CATALOG_ERROR.guard("load " + version, () -> see(version)));
  }

  private SeenTable see(TableVersion version) {
    if (!(under(version) instanceof FileStoreTable today)) {
      return new SeenTable(under(version), null, false);
    }
    String system = version.identifier().getSystemTableName();
    boolean readsData =
        system == null || List.of("audit_log", "binlog", "ro", "row_tracking").contains(system);
    FileStoreTable store = today;
    if (!version.travel().isEmpty()) {
      Map<String, String> travel = new HashMap<>();
      TRAVEL_OPTIONS.forEach(key -> travel.put(key, null));
      travel.putAll(version.travel());
      FileStoreTable past = today.copy(travel);
      // Paimon's copy takes a version that does not exist, and only its scan fails.
      TimeTravelUtil.tryTravelToSnapshot(past);
      store = readsData ? Snapshots.pin(past) : past;
    } else if (readsData) {
      store =
          pinned.computeIfAbsent(
              withoutSystemTable(version.identifier()), key -> Snapshots.pin(today));
    }
    return new SeenTable(
        system == null ? store : SystemTableLoader.load(system, store), store, readsData);
  }

  private Optional<Identifier> existing(Identifier lower) {
    if (load(lower).isPresent()) {
      return Optional.of(lower);
    }
    return warehouse
        .respell(lower)
        .flatMap(this::withBranchRespelt)
        .filter(name -> load(name).isPresent());
  }

  private Optional<Identifier> withBranchRespelt(Identifier name) {
    if (name.getBranchName() == null) {
      return Optional.of(name);
    }
    return load(Identifier.create(name.getDatabaseName(), name.getTableName()))
        .flatMap(
            main ->
                main instanceof FileStoreTable store
                    ? Warehouse.spelling(name.getBranchName(), store.branchManager().branches())
                    : Optional.empty())
        .map(branch -> new Identifier(name.getDatabaseName(), name.getTableName(), branch));
  }

  private Optional<Table> load(Identifier name) {
    return loaded.computeIfAbsent(name, warehouse::load);
  }

  private static Identifier withoutSystemTable(Identifier name) {
    return new Identifier(name.getDatabaseName(), name.getTableName(), name.getBranchName());
  }
}
