package dev.paimonscan.spark;

import dev.paimonscan.table.internal.pieces.Pieces;
import org.apache.paimon.spark.PaimonInputPartition;
import org.apache.paimon.spark.PaimonPartitionReaderFactory;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What executors get: a native builder, and Paimon's factory for the splits that it refuses. */
final class NativeReaderFactory implements PartitionReaderFactory {
  private static final long serialVersionUID = 1L;

  final ReadBuilder builder;
  final StructType schema;
  final MetadataColumns metadata;
  final String table;
  private final PartitionReaderFactory stock;

  NativeReaderFactory(
      ReadBuilder builder,
      PartitionReaderFactory stock,
      StructType schema,
      MetadataColumns metadata,
      String table) {
    this.metadata = metadata;
    this.builder = builder;
    this.stock = stock;
    this.schema = schema;
    this.table = table;
  }

  PartitionReader<InternalRow> paimonsReader(Split split) {
    PaimonPartitionReaderFactory rows = (PaimonPartitionReaderFactory) stock;
    if (Pieces.whole(split) != split) {
      rows = ConnectorLine.withBuilder(rows, Pieces.withPaimonsReader(builder));
    }
    return rows.createReader(PaimonInputPartition.apply(split));
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    return new NativePartitionReader(this, (PaimonInputPartition) partition);
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    return stock.createReader(partition);
  }
}
