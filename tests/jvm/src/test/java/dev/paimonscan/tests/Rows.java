package dev.paimonscan.tests;

import dev.paimonscan.Scan;
import dev.paimonscan.arrow.ScanArrowReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.util.Text;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** Rows of either reader as nested lists, so that they can be compared. */
final class Rows {
  private Rows() {}

  /** Reads a scan to its end and closes it. Closing the allocator fails if a batch leaked. */
  static List<List<Object>> batches(Scan scan) throws IOException {
    List<List<Object>> batches = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader reader = new ScanArrowReader(scan, allocator)) {
      while (reader.loadNextBatch()) {
        batches.add(fromArrow(reader.getVectorSchemaRoot()));
      }
    }
    return batches;
  }

  static List<Object> read(Scan scan) throws IOException {
    List<Object> rows = new ArrayList<>();
    batches(scan).forEach(rows::addAll);
    return rows;
  }

  static List<Object> fromArrow(VectorSchemaRoot batch) {
    return list(batch.getRowCount(), row -> fields(batch.getFieldVectors(), row));
  }

  private static List<Object> fields(List<FieldVector> vectors, int row) {
    return list(vectors.size(), i -> fromArrow(vectors.get(i), row));
  }

  private static Object fromArrow(FieldVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (vector instanceof StructVector) {
      return fields(vector.getChildrenFromFields(), row);
    } else if (vector instanceof ListVector) {
      ListVector lists = (ListVector) vector;
      int start = lists.getElementStartIndex(row);
      return list(
          lists.getElementEndIndex(row) - start, i -> fromArrow(lists.getDataVector(), start + i));
    }
    Object value = vector.getObject(row);
    return value instanceof Text ? value.toString() : value;
  }

  static Object fromPaimon(Object value, DataType type) {
    if (value == null) {
      return null;
    } else if (type instanceof RowType) {
      List<DataType> types = ((RowType) type).getFieldTypes();
      return list(
          types.size(),
          i ->
              fromPaimon(InternalRowUtils.get((InternalRow) value, i, types.get(i)), types.get(i)));
    } else if (type instanceof ArrayType) {
      return elements((InternalArray) value, ((ArrayType) type).getElementType());
    } else if (type instanceof MapType) {
      InternalMap map = (InternalMap) value;
      List<Object> keys = elements(map.keyArray(), ((MapType) type).getKeyType());
      List<Object> values = elements(map.valueArray(), ((MapType) type).getValueType());
      return list(map.size(), i -> Arrays.asList(keys.get(i), values.get(i)));
    }
    return value instanceof BinaryString ? value.toString() : value;
  }

  private static List<Object> elements(InternalArray array, DataType type) {
    return list(array.size(), i -> fromPaimon(InternalRowUtils.get(array, i, type), type));
  }

  private static List<Object> list(int size, IntFunction<Object> element) {
    List<Object> list = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      list.add(element.apply(i));
    }
    return list;
  }
}
