package dev.paimonscan.trino.catalog;

import dev.paimonscan.trino.handles.ScanHandle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.Split;

/** A table or a system table as one transaction sees it. */
public final class SeenTable {
  private final Table table;
  private final FileStoreTable store;
  private final boolean readsData;
  private final Map<ScanHandle, List<Split>> plans = new ConcurrentHashMap<>();

  SeenTable(Table table, FileStoreTable store, boolean readsData) {
    this.table = table;
    this.store = store;
    this.readsData = readsData;
  }

  public Table table() {
    return table;
  }

  /** The table itself or the one under a system table; empty for format tables and the like. */
  public Optional<FileStoreTable> store() {
    return Optional.ofNullable(store);
  }

  /**
   * Whether its rows come from Paimon's data files. Only then is it pinned to a snapshot, and are
   * filters and limits pushed into it.
   */
  public boolean readsData() {
    return readsData;
  }

  /** The table, if it is no system table and the catalog can neither hide nor change its rows. */
  public Optional<FileStoreTable> plain() {
    return store().filter(own -> own == table && !own.coreOptions().queryAuthEnabled());
  }

  public Map<String, String> settings() {
    return Tables.settingsIn((store == null ? table : store).options());
  }

  /** The splits that {@code planner} gave when this transaction first asked for {@code scan}. */
  public List<Split> plannedOnce(ScanHandle scan, Supplier<List<Split>> planner) {
    return plans.computeIfAbsent(scan, key -> planner.get());
  }
}
