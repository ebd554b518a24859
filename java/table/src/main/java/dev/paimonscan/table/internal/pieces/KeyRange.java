package dev.paimonscan.table.internal.pieces;

import dev.paimonscan.ScanException;
import dev.paimonscan.table.internal.pieces.Piece.Place;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.codegen.CodeGenUtils;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;

/** The keys of a piece, as Paimon's reader finds them at its two places. */
public final class KeyRange {
  private final FileStoreTable table;
  private final RowType keys;
  private final InternalRow from;
  private final InternalRow to;

  public KeyRange(FileStoreTable table, Piece piece) throws IOException {
    this.table = table;
    keys = table.schema().logicalTrimmedPrimaryKeysType();
    from = piece.from == null ? null : keyAt(piece, piece.from);
    to = piece.to == null ? null : keyAt(piece, piece.to);
  }

  public List<String> columns() {
    return keys.getFieldNames();
  }

  /** Tests by which Paimon may skip, where its bounds are surely sound. */
  public List<Predicate> hints() {
    List<Predicate> hints = new ArrayList<>();
    DataType type = keys.getTypeAt(0);
    if (type.is(DataTypeFamily.INTEGER_NUMERIC) && !type.isNullable()) {
      InternalRow.FieldGetter first = InternalRow.createFieldGetter(type, 0);
      PredicateBuilder is = new PredicateBuilder(table.rowType());
      int column = is.indexOf(columns().get(0));
      if (from != null) {
        hints.add(is.greaterOrEqual(column, first.getFieldOrNull(from)));
      }
      if (to != null) {
        hints.add(is.lessOrEqual(column, first.getFieldOrNull(to)));
      }
    }
    return hints;
  }

  /** For rows of a type that has all the {@link #columns}. */
  public java.util.function.Predicate<InternalRow> test(RowType rows) {
    ProjectedRow key =
        ProjectedRow.from(columns().stream().mapToInt(rows::getFieldIndex).toArray());
    Comparator<InternalRow> order = CodeGenUtils.newRecordComparator(keys.getFieldTypes());
    return row ->
        (from == null || order.compare(key.replaceRow(row), from) >= 0)
            && (to == null || order.compare(key.replaceRow(row), to) < 0);
  }

  private InternalRow keyAt(Piece piece, Place place) throws IOException {
    DataFileMeta file = piece.data().dataFiles().get(place.file);
    try (RecordReader<KeyValue> records =
        ((KeyValueFileStore) table.store())
            .newReaderFactoryBuilder()
            .withReadValueType(keys)
            .build(piece.data().partition(), piece.data().bucket(), DeletionVector.emptyFactory())
            .createRecordReader(file)) {
      long before = place.row;
      for (RecordReader.RecordIterator<KeyValue> batch; (batch = records.readBatch()) != null; ) {
        try {
          for (KeyValue record; (record = batch.next()) != null; before--) {
            if (before == 0) {
              return new InternalRowSerializer(keys).copy(record.key());
            }
          }
        } finally {
          batch.releaseBatch();
        }
      }
    }
    throw new ScanException.Data(
        "a piece ends at row " + place.row + " of " + file.fileName() + ", which has fewer");
  }
}
