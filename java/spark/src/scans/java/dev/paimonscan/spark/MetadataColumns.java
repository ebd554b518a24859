package dev.paimonscan.spark;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.table.internal.engines.ColumnarRead;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.data.SparkInternalRow;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The columns that the connector adds after a table's own, and the name of the input file. The
 * library gives each row's position and the number of its file, by which the row finds the other
 * values.
 */
final class MetadataColumns implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String ROW_INDEX = "__paimon_row_index";
  private static final String FILE_PATH = "__paimon_file_path";
  private static final String PARTITION = "__paimon_partition";
  private static final String BUCKET = "__paimon_bucket";

  private final StructType fields;
  private final RowType partitionType;

  /** Whether the query may ask for {@code input_file_name()}. */
  final boolean namesFiles;

  /** Whether a row with no file is an error. */
  private final boolean needsPlaces;

  private final boolean readsPlaces;

  MetadataColumns(PaimonScan scan, boolean namesFiles) {
    this.namesFiles = namesFiles;
    fields = new StructType(scan.metadataFields());
    partitionType = scan.table().rowType().project(scan.table().partitionKeys());
    needsPlaces = has(ROW_INDEX) || has(FILE_PATH);
    readsPlaces = needsPlaces || namesFiles;
  }

  static boolean knows(StructField field) {
    return Arrays.asList(ROW_INDEX, FILE_PATH, PARTITION, BUCKET).contains(field.name());
  }

  ColumnarRead newRead(ReadBuilder builder) {
    return new ColumnarRead(builder, NativeColumn.OUTPUT, readsPlaces);
  }

  /** What holds the batches of {@link #newRead}. {@code schema} is that of the whole scan. */
  NativeColumn newBatch(RowType readType, StructType schema) {
    List<DataField> stored = new ArrayList<>(readType.getFields());
    StructType shown = new StructType(Arrays.copyOf(schema.fields(), stored.size()));
    if (readsPlaces) {
      stored.add(new DataField(-1, FILE_PATH, DataTypes.INT()));
      stored.add(new DataField(-2, ROW_INDEX, DataTypes.BIGINT()));
      shown = shown.add(FILE_PATH, "int").add(ROW_INDEX, "bigint");
    }
    return new NativeColumn(new RowType(stored), shown);
  }

  /** Spark's columns over those of {@link #newBatch}, for one split. */
  ColumnVector[] columns(NativeColumn batch, ColumnarRead read, Split split) {
    ColumnVector[] filled = batch.children();
    int own = filled.length - (readsPlaces ? 2 : 0);
    ColumnVector[] ofFiles;
    if (needsPlaces) {
      InternalRow[] files =
          read.filePaths(split).stream()
              .map(path -> values(split, path))
              .toArray(InternalRow[]::new);
      ofFiles = RowColumn.fields(fields, row -> files[filled[own].getInt(row)], 1);
    } else {
      InternalRow values = values(split, null);
      ofFiles = RowColumn.fields(fields, row -> values, 1);
    }
    ColumnVector[] columns = Arrays.copyOf(filled, own + fields.size(), ColumnVector[].class);
    for (int i = 0; i < ofFiles.length; i++) {
      columns[own + i] = fields.apply(i).name().equals(ROW_INDEX) ? filled[own + 1] : ofFiles[i];
    }
    return columns;
  }

  /** The batches, cut by files if the query may ask for their names. */
  SplitBatches named(
      SplitBatches batches, NativeColumn batch, ColumnarRead read, Split split, StructType schema) {
    return namesFiles
        ? new NamedBatches(batches, fileNumbers(batch), read.filePaths(split), schema)
        : batches;
  }

  private static ColumnVector fileNumbers(NativeColumn batch) {
    return batch.getChild(batch.children().length - 2);
  }

  /** Refuses a batch for whose rows Paimon's reader has no file and position either. */
  void check(NativeColumn batch) {
    if (needsPlaces && fileNumbers(batch).hasNull()) {
      throw new Unsupported(
          "rows that are made of several stored ones have no " + FILE_PATH + " or " + ROW_INDEX);
    }
  }

  private boolean has(String name) {
    return Arrays.asList(fields.fieldNames()).contains(name);
  }

  private InternalRow values(Split split, String path) {
    return new GenericInternalRow(
        Arrays.stream(fields.fieldNames()).map(name -> value(name, split, path)).toArray());
  }

  private Object value(String name, Split split, String path) {
    if (name.equals(FILE_PATH) || name.equals(ROW_INDEX)) {
      return name.equals(FILE_PATH) ? UTF8String.fromString(path) : null;
    }
    if (!(split instanceof DataSplit)) {
      throw new Unsupported("only a plain data split has a " + name);
    }
    DataSplit data = (DataSplit) split;
    return name.equals(BUCKET)
        ? (Object) data.bucket()
        : SparkInternalRow.create(partitionType).replace(data.partition());
  }
}
