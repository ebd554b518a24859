package dev.paimonscan.spark;

import dev.paimonscan.write.replace.ReplaceSafeTables;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.DelegateCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;

/** Stands between Paimon's Spark catalog and its own, so that procedures get our tables too. */
abstract class GuardedCatalog extends DelegateCatalog {
  GuardedCatalog(Catalog stock) {
    super(stock);
  }

  @Override
  public Table getTable(Identifier identifier) throws TableNotExistException {
    Table table = ReplaceSafeTables.load(wrapped, identifier);
    return table instanceof FileStoreTable ? decorate((FileStoreTable) table) : table;
  }

  @Override
  public void invalidateTable(Identifier identifier) {
    wrapped.invalidateTable(identifier);
  }

  static FileStoreTable decorate(FileStoreTable table) {
    String reason = UnwritableTable.reason(table);
    return reason != null ? new UnwritableTable(table, reason) : Connector.withExactMerges(table);
  }

  static void checkWritable(Table table) {
    if (table instanceof UnwritableTable) {
      throw ((UnwritableTable) table).refusal();
    }
  }
}
