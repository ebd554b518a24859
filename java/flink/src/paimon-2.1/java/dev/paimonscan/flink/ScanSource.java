package dev.paimonscan.flink;

import dev.paimonscan.table.internal.engines.FloatBounds;
import dev.paimonscan.write.internal.WriteOptions;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.paimon.flink.PaimonDataStreamScanProvider;
import org.apache.paimon.flink.lookup.FileStoreLookupFunction;
import org.apache.paimon.flink.source.DataTableSource;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;

/** Paimon 2.1's source, fitted to our reader. */
final class ScanSource extends DataTableSource {
  ScanSource(DynamicTableFactory.Context context, Table table, boolean unbounded) {
    super(context.getObjectIdentifier(), table, unbounded, context);
  }

  private ScanSource(ScanSource original) {
    super(
        original.tableIdentifier,
        original.table,
        original.unbounded,
        original.context,
        original.predicate,
        original.projectFields,
        original.limit,
        original.watermarkStrategy,
        original.dynamicPartitionFilteringFields,
        original.pushedAggregateResult);
  }

  static boolean canStandFor(DynamicTableSource stock) {
    return stock.getClass() == DataTableSource.class;
  }

  /** Whether its rows are just those of its data files. */
  static boolean isPlain(Split split) {
    return split.getClass() == DataSplit.class;
  }

  @Override
  public boolean applyAggregates(
      List<int[]> groups, List<AggregateExpression> functions, DataType produced) {
    List<String> columns = new ArrayList<>();
    for (AggregateExpression function : functions) {
      if (function.getFunctionDefinition().getClass().getName().matches(".*(Min|Max)AggFunction")) {
        function.getArgs().forEach(column -> columns.add(column.getName()));
      }
    }
    boolean mayBeWrong =
        !unbounded
            && NativeTable.readsNatively(table)
            && !FloatBounds.areWhole((NativeTable) table, partitionPredicate, columns);
    return !mayBeWrong && super.applyAggregates(groups, functions, produced);
  }

  /** Flink tests the rows of a lookup itself, so its filter may be weaker. */
  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext lookup) {
    ScanSource sound = (ScanSource) copy();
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
        stock.isBounded(),
        environment -> setup.apply(stock.produceDataStream(null, environment)),
        tableIdentifier.asSummaryString(),
        table,
        stock.getParallelism());
  }

  @Override
  protected DataTableSource newSource() {
    return new ScanSource(this);
  }

  /** With a count for each partition, the lookup shuffle would hash with the wrong one. */
  @Override
  protected FileStoreLookupFunction getFileStoreLookupFunction(
      LookupContext lookup, FileStoreTable looked, int[] projection, int[] joinKey) {
    return WriteOptions.hasBucketCountsPerPartition(looked)
        ? new FileStoreLookupFunction(looked, projection, joinKey, predicate, null)
        : super.getFileStoreLookupFunction(lookup, looked, projection, joinKey);
  }
}
