package dev.paimonscan.tools;

import java.util.List;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.RowType;

/**
 * Copies Paimon's rows into Arrow vectors, as an Arrow engine must with Paimon's reader. The
 * vectors are those of a native scan with timestamps in {@code micros} and maps as {@code list}.
 */
final class ArrowCopy {
  private interface Part {
    void copy(DataGetters source, int at, int to);
  }

  private static final int BATCH_ROWS = 4096;

  private final VectorSchemaRoot batch;
  private final Runnable consumer;
  private final Part[] columns;
  private int rows;

  /** {@code consumer} runs whenever {@code batch} is ready. */
  ArrowCopy(RowType type, VectorSchemaRoot batch, Runnable consumer) {
    this.batch = batch;
    this.consumer = consumer;
    columns = parts(type.getFieldTypes(), batch.getFieldVectors());
    batch.allocateNew();
  }

  void add(InternalRow row) {
    fields(row, columns, rows);
    if (++rows == BATCH_ROWS) {
      flush();
    }
  }

  void flush() {
    batch.setRowCount(rows);
    consumer.run();
    batch.getFieldVectors().forEach(FieldVector::reset);
    rows = 0;
  }

  // A slot that is not written is NULL.
  private static void fields(InternalRow row, Part[] parts, int to) {
    for (int i = 0; i < parts.length; i++) {
      if (!row.isNullAt(i)) {
        parts[i].copy(row, i, to);
      }
    }
  }

  private static void elements(InternalArray array, Part part, int start) {
    for (int i = 0; i < array.size(); i++) {
      if (!array.isNullAt(i)) {
        part.copy(array, i, start + i);
      }
    }
  }

  private static Part[] parts(List<DataType> types, List<FieldVector> vectors) {
    Part[] parts = new Part[types.size()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = part(types.get(i), vectors.get(i));
    }
    return parts;
  }

  private static Part part(DataType type, FieldVector vector) {
    List<FieldVector> children = vector.getChildrenFromFields();
    // By name, since older releases lack some of these types.
    switch (type.getTypeRoot().name()) {
      case "BOOLEAN":
        return (source, at, to) -> ((BitVector) vector).setSafe(to, source.getBoolean(at) ? 1 : 0);
      case "TINYINT":
        return (source, at, to) -> ((TinyIntVector) vector).setSafe(to, source.getByte(at));
      case "SMALLINT":
        return (source, at, to) -> ((SmallIntVector) vector).setSafe(to, source.getShort(at));
      case "INTEGER":
        return (source, at, to) -> ((IntVector) vector).setSafe(to, source.getInt(at));
      case "DATE":
        return (source, at, to) -> ((DateDayVector) vector).setSafe(to, source.getInt(at));
      case "TIME_WITHOUT_TIME_ZONE":
        return (source, at, to) -> ((TimeMilliVector) vector).setSafe(to, source.getInt(at));
      case "BIGINT":
        return (source, at, to) -> ((BigIntVector) vector).setSafe(to, source.getLong(at));
      case "FLOAT":
        return (source, at, to) -> ((Float4Vector) vector).setSafe(to, source.getFloat(at));
      case "DOUBLE":
        return (source, at, to) -> ((Float8Vector) vector).setSafe(to, source.getDouble(at));
      case "DECIMAL":
        return decimal((DecimalVector) vector);
      case "TIMESTAMP_WITHOUT_TIME_ZONE":
      case "TIMESTAMP_WITH_LOCAL_TIME_ZONE":
        return timestamp(DataTypeChecks.getPrecision(type), (TimeStampVector) vector);
      case "CHAR":
      case "VARCHAR":
        return (source, at, to) ->
            ((VarCharVector) vector).setSafe(to, source.getString(at).toBytes());
      case "VARIANT":
        return (source, at, to) -> {
          ((StructVector) vector).setIndexDefined(to);
          ((VarBinaryVector) children.get(0)).setSafe(to, source.getVariant(at).metadata());
          ((VarBinaryVector) children.get(1)).setSafe(to, source.getVariant(at).value());
        };
      case "BLOB":
        return (source, at, to) ->
            ((VarBinaryVector) vector).setSafe(to, source.getBlob(at).toData());
      case "ROW":
        Part[] fields = parts(Rows.partsOf(type), children);
        return (source, at, to) -> {
          ((StructVector) vector).setIndexDefined(to);
          fields(source.getRow(at, fields.length), fields, to);
        };
      case "ARRAY":
        Part element = parts(Rows.partsOf(type), children)[0];
        return (source, at, to) -> list(source.getArray(at), element, (ListVector) vector, to);
      case "VECTOR":
        Part number = parts(Rows.partsOf(type), children)[0];
        return (source, at, to) ->
            list(InternalArray.class.cast(source.getVector(at)), number, (ListVector) vector, to);
      case "MAP":
      case "MULTISET":
        return map(type, (ListVector) vector);
      default:
        return (source, at, to) -> ((VarBinaryVector) vector).setSafe(to, source.getBinary(at));
    }
  }

  private static Part decimal(DecimalVector vector) {
    return (source, at, to) -> {
      // Where a cast overflows, Paimon says that the value is not NULL and then returns null.
      Decimal value = source.getDecimal(at, vector.getPrecision(), vector.getScale());
      if (value != null && value.isCompact()) {
        vector.setSafe(to, value.toUnscaledLong());
      } else if (value != null) {
        vector.setBigEndianSafe(to, value.toUnscaledBytes());
      }
    };
  }

  private static Part timestamp(int precision, TimeStampVector vector) {
    if (((ArrowType.Timestamp) vector.getField().getType()).getUnit() == TimeUnit.MILLISECOND) {
      return (source, at, to) ->
          vector.setSafe(to, source.getTimestamp(at, precision).getMillisecond());
    }
    return (source, at, to) -> vector.setSafe(to, source.getTimestamp(at, precision).toMicros());
  }

  private static void list(InternalArray array, Part element, ListVector vector, int to) {
    elements(array, element, vector.startNewValue(to));
    vector.endValue(to, array.size());
  }

  private static Part map(DataType type, ListVector vector) {
    StructVector entries = (StructVector) vector.getDataVector();
    Part[] parts = parts(Rows.partsOf(type), entries.getChildrenFromFields());
    return (source, at, to) -> {
      InternalMap map = source.getMap(at);
      int start = vector.startNewValue(to);
      for (int i = 0; i < map.size(); i++) {
        entries.setIndexDefined(start + i);
      }
      elements(map.keyArray(), parts[0], start);
      elements(map.valueArray(), parts[1], start);
      vector.endValue(to, map.size());
    };
  }
}
