package dev.paimonscan.flink;

import dev.paimonscan.write.internal.DecoratedTable;
import java.util.Locale;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.InnerTableRead;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table whose reads are native, or Paimon's if the switch is off, with the same rows in order.
 */
final class NativeTable extends DecoratedTable {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(NativeTable.class);
  private static final String SWITCH = "paimon-scan.native.enabled";

  private final boolean enabled;

  private NativeTable(FileStoreTable table, boolean enabled) {
    super(table);
    this.enabled = enabled;
  }

  /** The table's option, or its hint, overrules the catalog's. */
  static Table around(Table table, Options catalog) {
    // Lookup joins tell the second kind by its class.
    if (!(table instanceof FileStoreTable) || table instanceof FallbackReadFileStoreTable) {
      LOG.warn(
          "Paimon's reader reads {}, because it is not one branch of a data table", table.name());
      return table;
    }
    String setting = table.options().getOrDefault(SWITCH, catalog.getString(SWITCH, "true"));
    String word = setting.trim().toLowerCase(Locale.ROOT);
    if (!word.equals("true") && !word.equals("false")) {
      throw new IllegalArgumentException(SWITCH + " is '" + setting + "', not true or false");
    }
    return new NativeTable((FileStoreTable) table, word.equals("true"));
  }

  @Override
  protected FileStoreTable around(FileStoreTable copy) {
    return new NativeTable(copy, enabled);
  }

  @Override
  public InnerTableRead newRead() {
    return new ResumableRead(wrapped, enabled);
  }
}
