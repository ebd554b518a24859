package dev.paimonscan.flink;

import dev.paimonscan.compat.OwnOptions;
import dev.paimonscan.table.internal.engines.SoundPlanner;
import dev.paimonscan.table.internal.planning.SoundBounds;
import dev.paimonscan.write.internal.DecoratedTable;
import java.util.Map;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataTableScan;
import org.apache.paimon.table.source.InnerTableRead;
import org.apache.paimon.table.source.StreamDataTableScan;

/** A table whose reads are native, or Paimon's if the switch is off. */
final class NativeTable extends DecoratedTable {
  private static final long serialVersionUID = 1L;

  /** Shared with the table's copies. */
  final ReadSite site;

  private NativeTable(FileStoreTable table, ReadSite site) {
    super(table);
    this.site = site;
  }

  /** {@code own} are the {@code paimon-scan.*} options that the read is to have. */
  static Table around(Table table, Map<String, String> own) {
    // Lookup joins tell the second kind by its class.
    if (!(table instanceof FileStoreTable) || table instanceof FallbackReadFileStoreTable) {
      return table;
    }
    OwnOptions.isOn(own, OwnOptions.NATIVE_ENABLED, true);
    return new NativeTable(((FileStoreTable) table).copyWithoutTimeTravel(own), new ReadSite());
  }

  @Override
  protected FileStoreTable around(FileStoreTable copy) {
    return new NativeTable(copy, site);
  }

  @Override
  public DataTableScan newScan() {
    return sound(DataTableScan.class, wrapped.newScan());
  }

  @Override
  public StreamDataTableScan newStreamScan() {
    return sound(StreamDataTableScan.class, wrapped.newStreamScan());
  }

  private <T> T sound(Class<T> type, T stock) {
    return isSwitchedOn(wrapped)
        ? SoundPlanner.of(type, stock, given -> SoundBounds.butForNaN(given, wrapped))
        : stock;
  }

  /** A filter by which Paimon loses no row of a source's table. Flink puts NaN in no range. */
  static Predicate sound(Table table, Predicate filter) {
    return readsNatively(table) ? SoundBounds.butForNaN(filter, table) : filter;
  }

  static boolean readsNatively(Table table) {
    return table instanceof NativeTable && isSwitchedOn(table);
  }

  static boolean isSwitchedOn(Table table) {
    return OwnOptions.isOn(table.options(), OwnOptions.NATIVE_ENABLED, true);
  }

  @Override
  public InnerTableRead newRead() {
    return new SourceRead(wrapped, site);
  }
}
