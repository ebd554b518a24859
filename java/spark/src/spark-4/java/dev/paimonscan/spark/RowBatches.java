package dev.paimonscan.spark;

import java.io.Closeable;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Paimon's rows as batches, since all partitions of a scan must be columnar if one is. */
final class RowBatches implements Closeable {
  private static final int ROWS = 1024;

  private final PartitionReader<InternalRow> rows;
  private final RowToColumnConverter converter;
  private final OnHeapColumnVector[] columns;
  private final ColumnarBatch batch;

  RowBatches(PartitionReader<InternalRow> rows, StructType schema) {
    this.rows = rows;
    converter = new RowToColumnConverter(schema.asNullable());
    columns = OnHeapColumnVector.allocateColumns(ROWS, schema);
    batch = new ColumnarBatch(columns);
  }

  boolean next() throws IOException {
    for (OnHeapColumnVector column : columns) {
      column.reset();
    }
    int count = 0;
    for (; count < ROWS && rows.next(); count++) {
      converter.convert(rows.get(), columns);
    }
    batch.setNumRows(count);
    return count > 0;
  }

  ColumnarBatch batch() {
    return batch;
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
