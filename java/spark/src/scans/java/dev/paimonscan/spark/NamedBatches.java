package dev.paimonscan.spark;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.PaimonUtils;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Cuts batches where their file changes, and names it for {@code input_file_name()}. */
final class NamedBatches implements SplitBatches {
  private static final int NO_FILE = -1;

  private final SplitBatches whole;
  private final ColumnVector files;
  private final List<String> paths;
  private final StructType schema;
  private ColumnarBatch batch;
  private int taken;

  /** {@code files} picks one of the paths for each row of the current batch, or is NULL. */
  NamedBatches(SplitBatches whole, ColumnVector files, List<String> paths, StructType schema) {
    this.whole = whole;
    this.files = files;
    this.paths = paths;
    this.schema = schema;
  }

  @Override
  public ColumnarBatch next() throws IOException {
    if (batch == null || taken == batch.numRows()) {
      taken = 0;
      batch = whole.next();
      if (batch == null) {
        PaimonUtils.unsetInputFileName();
        return null;
      }
    }
    int start = taken;
    int file = fileOf(start);
    while (taken < batch.numRows() && fileOf(taken) == file) {
      taken++;
    }
    if (file != NO_FILE) {
      PaimonUtils.setInputFileName(paths.get(file));
    }
    int rows = taken - start;
    ColumnarBatch all = batch;
    return rows == all.numRows()
        ? all
        : new ColumnarBatch(RowColumn.fields(schema, row -> all.getRow(start + row), rows), rows);
  }

  private int fileOf(int row) {
    return files.isNullAt(row) ? NO_FILE : files.getInt(row);
  }

  @Override
  public Map<String, Long> metrics() {
    return whole.metrics();
  }

  @Override
  public void close() throws IOException {
    whole.close();
  }
}
