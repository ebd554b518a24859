package dev.paimonscan.trino.planning;

import dev.paimonscan.ScanException;
import dev.paimonscan.ScanHost;
import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.ScanPlan;
import dev.paimonscan.table.internal.engines.ColumnarRead;
import dev.paimonscan.table.internal.engines.WorkerSettings;
import dev.paimonscan.table.internal.pieces.Pieces;
import dev.paimonscan.trino.Failure;
import dev.paimonscan.trino.SessionProperties;
import dev.paimonscan.trino.catalog.SeenTable;
import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.handles.PaimonsShare;
import dev.paimonscan.trino.handles.ScanHandle;
import dev.paimonscan.trino.handles.ScanSetup;
import dev.paimonscan.trino.handles.ScanSplit;
import dev.paimonscan.trino.types.Fields;
import dev.paimonscan.trino.types.Filters;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.predicate.TupleDomain;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.SortValue;
import org.apache.paimon.predicate.TopN;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InstantiationUtil;
import org.apache.paimon.utils.JsonSerdeUtil;

/** Plans one scan with Paimon's planner, through the adapter unless native reads are off. */
public final class Planner {
  /** The Arrow layouts that are closest to Trino's blocks. */
  private static final Map<String, String> OUTPUT =
      Map.of("strings", "binary", "decimals", "narrow", "timestamps", "struct", "maps", "list");

  /**
   * Paimon compares each file's bounds with each value of a list. A join with more keys prunes
   * files by their span.
   */
  private static final int MOST_JOIN_KEYS = 1000;

  private final SeenTable seen;
  private final Table table;
  private final ScanHandle scan;
  private final Optional<String> switchedOff;

  public Planner(SeenTable seen, ScanHandle scan, ConnectorSession session) {
    this.seen = seen;
    this.scan = scan;
    table = seen.table();
    switchedOff =
        SessionProperties.isNativeEnabled(session)
            ? guard(scan, () -> new WorkerSettings(seen.settings()).whyNotNative())
            : Optional.of("the session's native_enabled is false");
  }

  /** The splits under the scan's exact filter, for their row counts. */
  public static List<Split> splitsToCount(SeenTable seen, ScanHandle scan) {
    return guard(
        scan,
        () -> {
          ReadBuilder builder = seen.table().newReadBuilder().dropStats();
          Filters.of(seen.table().rowType(), scan.filter()).ifPresent(builder::withFilter);
          return builder.newScan().plan().splits();
        });
  }

  public ScanSetup setup() {
    return guard(
        scan,
        () -> {
          Optional<ScanSetup.LibraryShare> library = Optional.empty();
          Optional<String> refusal = switchedOff;
          if (refusal.isEmpty()) {
            try {
              library = Optional.of(libraryShare());
            } catch (ScanException.Unsupported unsupported) {
              refusal = Optional.of(unsupported.getMessage());
            }
          }
          PaimonsShare paimons =
              new PaimonsShare(table, Filters.of(table.rowType(), scan.filter()).orElse(null));
          return new ScanSetup(
              UUID.randomUUID(),
              scan.table().toString(),
              JsonSerdeUtil.toFlatJson(table.rowType()),
              JsonSerdeUtil.toFlatJson(readType()),
              seen.settings(),
              library,
              refusal,
              paimons.pack(!seen.readsData()));
        });
  }

  private ScanSetup.LibraryShare libraryShare() throws IOException {
    ScanPlan plan = ScanPlan.of(builder(TupleDomain.all()), List.of());
    if (!plan.isFilterExact()) {
      throw new ScanException.Unsupported("the filter has a literal that only Paimon evaluates");
    }
    ScanHost host = plan.host();
    Optional<ScanHost.Credentials> token =
        host.credentials(seen.store().orElseThrow().location().toString(), false);
    return new ScanSetup.LibraryShare(
        plan.descriptor(OUTPUT),
        token.map(ScanHost.Credentials::options).orElseGet(plan::storageOptions),
        token.stream().mapToLong(ScanHost.Credentials::expiresMillis).findAny(),
        host.fileAccess());
  }

  /**
   * The splits that may hold a row which passes {@code joinKeys}, with large ones cut for so many
   * threads.
   */
  List<ConnectorSplit> splits(TupleDomain<Column> joinKeys, int threads) {
    if (joinKeys.isNone() || scan.filter().isNone() || scan.hint().isNone()) {
      return List.of();
    }
    return guard(
        scan,
        () -> {
          ReadBuilder builder =
              builder(
                  joinKeys
                      .filter((column, domain) -> prunesSplits(column))
                      .simplify(MOST_JOIN_KEYS));
          Supplier<List<Split>> planner = () -> builder.newScan().plan().splits();
          // A metadata table is not pinned, but its splits name snapshots and depend on no part of
          // the query.
          List<Split> splits =
              seen.readsData() || switchedOff.isPresent()
                  ? planner.get()
                  : seen.plannedOnce(ScanHandle.of(scan.table(), List.of()), planner);
          List<byte[]> forLibrary = List.of();
          if (switchedOff.isEmpty()) {
            try {
              Pieces pieces = new Pieces(builder, splits, threads);
              List<Split> cut =
                  splits.stream().flatMap(split -> pieces.of(split).stream()).toList();
              forLibrary = ScanPlan.of(builder, cut).splits();
              splits = cut;
            } catch (ScanException.Unsupported forPaimon) {
              ColumnarRead.recordFallback(scan.table().toString(), forPaimon.getMessage());
            }
          }
          // Paimon reads a metadata table only as a whole, so it would repeat the rows of our other
          // splits.
          boolean paimonCanRead = seen.readsData() || forLibrary.size() <= 1;
          List<ConnectorSplit> planned = new ArrayList<>();
          for (int i = 0; i < splits.size(); i++) {
            planned.add(
                new ScanSplit(
                    forLibrary.isEmpty() ? new byte[0] : forLibrary.get(i),
                    paimonCanRead ? InstantiationUtil.serializeObject(splits.get(i)) : new byte[0],
                    Pieces.storedBytes(splits.get(i))));
          }
          return planned;
        });
  }

  /**
   * Under data evolution a split may stand for an index's answer to the planner's filter, which
   * must then be the descriptor's.
   */
  private boolean prunesSplits(Column column) {
    return seen.readsData()
        && scan.limit().isEmpty()
        && (!seen.store().orElseThrow().coreOptions().dataEvolutionEnabled()
            || table.partitionKeys().contains(column.root()));
  }

  private ReadBuilder builder(TupleDomain<Column> joinKeys) {
    RowType all = table.rowType();
    ReadBuilder builder =
        (switchedOff.isEmpty() ? NativeReadBuilder.of(table) : table.newReadBuilder())
            .withReadType(readType());
    Filters.of(all, scan.filter()).ifPresent(builder::withFilter);
    // Without the adapter, Paimon's planner loses rows of ORC files by tests of CHAR and floats.
    TupleDomain<Column> hints =
        scan.hint()
            .intersect(joinKeys)
            .filter(
                (column, domain) -> switchedOff.isEmpty() || Filters.isExact(all, column, domain));
    Filters.of(all, hints).ifPresent(builder::withFilter);
    if (scan.limit().isEmpty() || !Filters.ranksAlike(all, scan.order())) {
      return builder;
    }
    int rows = Math.toIntExact(scan.limit().getAsLong());
    return scan.order().isEmpty()
        ? builder.withLimit(rows)
        : builder.withTopN(new TopN(scan.order().stream().map(this::sortValue).toList(), rows));
  }

  private SortValue sortValue(ScanHandle.Order key) {
    RowType all = table.rowType();
    String name = key.column().root();
    return new SortValue(
        new FieldRef(all.getFieldIndex(name), name, all.getField(name).type()),
        key.direction().isAscending()
            ? SortValue.SortDirection.ASCENDING
            : SortValue.SortDirection.DESCENDING,
        key.direction().isNullsFirst()
            ? SortValue.NullOrdering.NULLS_FIRST
            : SortValue.NullOrdering.NULLS_LAST);
  }

  /** Paimon's system tables select whole columns only. */
  private RowType readType() {
    boolean prunesFields = table instanceof FileStoreTable;
    return Fields.prune(
        table.rowType(),
        scan.columns().stream()
            .map(column -> prunesFields ? column.path() : List.of(column.root()))
            .toList());
  }

  private static <T> T guard(ScanHandle scan, Callable<T> work) {
    return Failure.PAIMON_PLANNING_ERROR.guard("plan the scan of " + scan.table(), work);
  }
}
