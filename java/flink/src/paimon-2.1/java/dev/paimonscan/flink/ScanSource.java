package dev.paimonscan.flink;

import dev.paimonscan.write.internal.WriteOptions;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.paimon.flink.lookup.FileStoreLookupFunction;
import org.apache.paimon.flink.source.DataTableSource;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;

/** Paimon's source, less the lookup shuffle where that would hash with the wrong count. */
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

  @Override
  protected DataTableSource newSource() {
    return new ScanSource(this);
  }

  @Override
  protected FileStoreLookupFunction getFileStoreLookupFunction(
      LookupContext lookup, FileStoreTable looked, int[] projection, int[] joinKey) {
    return WriteOptions.hasBucketCountsPerPartition(looked)
        ? new FileStoreLookupFunction(looked, projection, joinKey, predicate, null)
        : super.getFileStoreLookupFunction(lookup, looked, projection, joinKey);
  }
}
