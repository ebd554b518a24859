package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;

/** Reads rows through the typed getters into sorted text, which is what the tests compare. */
final class Rows {
  private Rows() {}

  static List<String> of(ReadBuilder builder) throws IOException {
    return of(builder, builder.newScan().plan().splits());
  }

  static List<String> of(ReadBuilder builder, List<Split> splits) throws IOException {
    return of(builder.newRead().createReader(splits), builder.readType());
  }

  static List<String> filtered(ReadBuilder builder) throws IOException {
    return of(
        builder.newRead().executeFilter().createReader(builder.newScan().plan()),
        builder.readType());
  }

  static List<String> of(RecordReader<InternalRow> reader, RowType type) throws IOException {
    List<String> rows = new ArrayList<>();
    reader.forEachRemaining(row -> rows.add(text(row, type)));
    Collections.sort(rows);
    return rows;
  }

  /** Both readers give the same rows, of which there are some. */
  static void assertSameAsPaimon(Table table, UnaryOperator<ReadBuilder> query) throws IOException {
    List<String> expected = of(query.apply(table.newReadBuilder()));
    assertFalse(expected.isEmpty(), table.name());
    assertEquals(expected, of(query.apply(NativeReadBuilder.strict(table))), table.name());
  }

  static String text(InternalRow row, RowType type) {
    return row.getRowKind().shortString() + value(row, type);
  }

  static Object value(Object value, DataType type) {
    if (value instanceof InternalRow) {
      List<Object> fields = new ArrayList<>();
      for (DataType field : ((RowType) type).getFieldTypes()) {
        fields.add(
            value(
                InternalRow.createFieldGetter(field.nullable(), fields.size())
                    .getFieldOrNull((InternalRow) value),
                field));
      }
      return fields;
    }
    if (value instanceof InternalArray) {
      return elements((InternalArray) value, ((ArrayType) type).getElementType());
    }
    if (value instanceof InternalMap) {
      boolean isMap = type instanceof MapType;
      return elements(
              ((InternalMap) value).keyArray(),
              isMap ? ((MapType) type).getKeyType() : ((MultisetType) type).getElementType())
          + "->"
          + elements(
              ((InternalMap) value).valueArray(),
              isMap ? ((MapType) type).getValueType() : DataTypes.INT());
    }
    if (value instanceof GenericVariant) {
      return ((Variant) value).toJson();
    }
    return value instanceof byte[] ? Arrays.toString((byte[]) value) : String.valueOf(value);
  }

  private static List<Object> elements(InternalArray array, DataType type) {
    List<Object> elements = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      elements.add(
          value(
              InternalArray.createElementGetter(type.nullable()).getElementOrNull(array, i), type));
    }
    return elements;
  }
}
