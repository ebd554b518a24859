package dev.paimonscan.trino.reading;

import dev.paimonscan.trino.types.Timestamps;
import dev.paimonscan.trino.types.TrinoTypes;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.Fixed12BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Type;
import io.trino.spi.variant.Metadata;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;

/** Appends the values that Paimon's reader gives for one column or field to a block. */
final class RowBlocks {
  private final DataTypeRoot root;
  private final Type type;
  private final List<RowBlocks> parts = new ArrayList<>();

  /** {@code null} for other types. */
  private final Timestamps timestamps;

  RowBlocks(DataType stored, Type type) {
    root = stored.getTypeRoot();
    this.type = type;
    timestamps = stored.is(DataTypeFamily.TIMESTAMP) ? new Timestamps(stored) : null;
    for (DataType part : TrinoTypes.partsOf(stored)) {
      parts.add(new RowBlocks(part, TrinoTypes.partsOf(type).get(parts.size())));
    }
  }

  void append(DataGetters row, int at, BlockBuilder out) {
    if (row.isNullAt(at)) {
      out.appendNull();
      return;
    }
    switch (root) {
      case BOOLEAN -> type.writeBoolean(out, row.getBoolean(at));
      case TINYINT -> type.writeLong(out, row.getByte(at));
      case SMALLINT -> type.writeLong(out, row.getShort(at));
      case INTEGER, DATE -> type.writeLong(out, row.getInt(at));
      case BIGINT -> type.writeLong(out, row.getLong(at));
      case FLOAT -> type.writeLong(out, Float.floatToRawIntBits(row.getFloat(at)));
      case DOUBLE -> type.writeDouble(out, row.getDouble(at));
      case DECIMAL -> decimal(row, at, (DecimalType) type, out);
      case TIME_WITHOUT_TIME_ZONE ->
          type.writeLong(
              out,
              (long) row.getInt(at) * io.trino.spi.type.Timestamps.PICOSECONDS_PER_MILLISECOND);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamp(row.getTimestamp(at, timestamps.precision()), out);
      case CHAR, VARCHAR -> bytes(row.getString(at).toBytes(), out);
      case BINARY, VARBINARY, GEOMETRY, GEOGRAPHY -> bytes(row.getBinary(at), out);
      case BLOB -> bytes(row.getBlob(at).toData(), out);
      case VARIANT -> variant(row.getVariant(at), out);
      case ARRAY -> array(row.getArray(at), out);
      case VECTOR -> array(row.getVector(at), out);
      case MAP, MULTISET -> map(row.getMap(at), out);
      case ROW -> row(row.getRow(at, parts.size()), out);
    }
  }

  private static void decimal(DataGetters row, int at, DecimalType type, BlockBuilder out) {
    Decimal value = row.getDecimal(at, type.getPrecision(), type.getScale());
    if (value == null) {
      // The cast of an older file's value overflowed.
      out.appendNull();
    } else if (type.isShort()) {
      type.writeLong(out, StoredValues.fitting(type, value.toUnscaledLong()));
    } else {
      type.writeObject(
          out, StoredValues.fitting(type, Int128.valueOf(value.toBigDecimal().unscaledValue())));
    }
  }

  private void timestamp(Timestamp value, BlockBuilder out) {
    long first = timestamps.longPart(value.getMillisecond(), value.getNanoOfMillisecond());
    if (timestamps.isFine()) {
      ((Fixed12BlockBuilder) out)
          .writeFixed12(first, timestamps.intPart(value.getNanoOfMillisecond()));
    } else {
      type.writeLong(out, first);
    }
  }

  private void bytes(byte[] value, BlockBuilder out) {
    Slice slice = Slices.wrappedBuffer(value);
    ((VariableWidthBlockBuilder) out)
        .writeEntry(slice, 0, StoredValues.length(type, slice, 0, value.length));
  }

  private void variant(org.apache.paimon.data.variant.Variant value, BlockBuilder out) {
    type.writeObject(
        out,
        io.trino.spi.variant.Variant.from(
            Metadata.from(Slices.wrappedBuffer(value.metadata())),
            Slices.wrappedBuffer(value.value())));
  }

  private void array(InternalArray value, BlockBuilder out) {
    ((ArrayBlockBuilder) out)
        .buildEntry(
            elements -> {
              for (int i = 0; i < value.size(); i++) {
                parts.getFirst().append(value, i, elements);
              }
            });
  }

  private void map(InternalMap value, BlockBuilder out) {
    InternalArray keys = value.keyArray();
    InternalArray values = value.valueArray();
    ((MapBlockBuilder) out)
        .buildEntry(
            (keysOut, valuesOut) -> {
              for (int i = 0; i < value.size(); i++) {
                if (keys.isNullAt(i)) {
                  throw StoredValues.nullKey();
                }
                parts.getFirst().append(keys, i, keysOut);
                parts.getLast().append(values, i, valuesOut);
              }
            });
  }

  private void row(InternalRow value, BlockBuilder out) {
    ((RowBlockBuilder) out)
        .buildEntry(
            fields -> {
              for (int i = 0; i < parts.size(); i++) {
                parts.get(i).append(value, i, fields.get(i));
              }
            });
  }
}
