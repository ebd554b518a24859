package dev.paimonscan.flink;

import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.paimon.flink.PaimonDataStreamScanProvider;
import org.apache.paimon.flink.source.DataTableSource;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;

/** Paimon 1.3's source, fitted to our reader. */
final class ScanSource extends DataTableSource {
  ScanSource(DynamicTableFactory.Context context, Table table, boolean unbounded) {
    super(context.getObjectIdentifier(), table, unbounded, context, null);
  }

  private ScanSource(ScanSource original) {
    super(
        original.tableIdentifier,
        original.table,
        original.unbounded,
        original.context,
        null,
        original.predicate,
        original.projectFields,
        original.limit,
        original.watermarkStrategy,
        original.dynamicPartitionFilteringFields(),
        original.countPushed);
  }

  /** A table with a log system is read from that too. */
  static boolean canStandFor(DynamicTableSource stock) {
    return stock.getClass() == DataTableSource.class
        && ((DataTableSource) stock)
            .getTable()
            .options()
            .getOrDefault("log.system", "none")
            .equalsIgnoreCase("none");
  }

  /** Whether its rows are just those of its data files. */
  static boolean isPlain(Split split) {
    return split.getClass() == DataSplit.class && ((DataSplit) split).beforeFiles().isEmpty();
  }

  @Override
  public DataTableSource copy() {
    return new ScanSource(this);
  }

  /** Flink tests the rows of a lookup itself, so its filter may be weaker. */
  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext lookup) {
    ScanSource sound = new ScanSource(this);
    sound.predicate = NativeTable.sound(table, predicate);
    return sound.paimonsLookup(lookup);
  }

  private LookupRuntimeProvider paimonsLookup(LookupContext lookup) {
    return super.getLookupRuntimeProvider(lookup);
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext scan) {
    ScanRuntimeProvider provider = super.getScanRuntimeProvider(scan);
    if (!(provider instanceof PaimonDataStreamScanProvider)) {
      return provider;
    }
    PaimonDataStreamScanProvider stock = (PaimonDataStreamScanProvider) provider;
    SourceSetup setup =
        new SourceSetup(context, table, predicate, projectFields, watermarkStrategy != null);
    return new PaimonDataStreamScanProvider(
        stock.isBounded(), environment -> setup.apply(stock.produceDataStream(null, environment)));
  }
}
