package dev.paimonscan.flink;

import java.io.Closeable;
import java.io.IOException;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.IOUtils;

/** The rows that Paimon's reader gives when it prunes by a filter. */
final class PrunedRows implements Closeable {
  private final IOManager spill = IOManager.create(System.getProperty("java.io.tmpdir"));
  private final RecordReader<InternalRow> reader;
  RecordReader.RecordIterator<InternalRow> batch;
  long count;

  PrunedRows(FileStoreTable table, RowType readType, Predicate pruning, Split split)
      throws IOException {
    reader =
        table
            .newRead()
            .withFilter(pruning)
            .withReadType(readType)
            .withIOManager(spill)
            .createReader(split);
    batch = reader.readBatch();
  }

  InternalRow next() throws IOException {
    while (batch != null) {
      InternalRow row = batch.next();
      if (row != null) {
        count++;
        return row;
      }
      batch.releaseBatch();
      batch = reader.readBatch();
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    reader.close();
    IOUtils.closeQuietly(spill);
  }
}
