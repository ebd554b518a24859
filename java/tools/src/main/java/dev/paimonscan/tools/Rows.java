package dev.paimonscan.tools;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.types.VectorType;
import org.apache.paimon.utils.InternalRowUtils;

/**
 * Rows as plain lists that are equal exactly when the rows are. A row is its values and then its
 * kind; an array is a list, a map is a list of pairs sorted by key, and a scalar is its text.
 */
final class Rows {
  private final RowType type;
  private final boolean[] unordered;

  Rows(RowType type, Map<String, String> tableOptions) {
    this.type = type;
    unordered = new boolean[type.getFieldCount()];
    for (int i = 0; i < unordered.length; i++) {
      unordered[i] = isInHashOrder(type.getFields().get(i), tableOptions);
    }
  }

  List<Object> of(InternalRow row) {
    List<Object> values = fields(row, type);
    values.add(row.getRowKind().shortString());
    return normalized(values);
  }

  /** Sorts, in place, the arrays whose order has no meaning. */
  List<Object> normalized(List<Object> row) {
    for (int i = 0; i < unordered.length; i++) {
      if (unordered[i] && row.get(i) instanceof List) {
        ((List<?>) row.get(i)).sort(Comparator.comparing(String::valueOf));
      }
    }
    return row;
  }

  /** A row's kind and values by name, or the absence of a row. */
  String describe(List<Object> row) {
    if (row == null) {
      return "no more rows";
    }
    StringJoiner text = new StringJoiner(", ", row.get(unordered.length) + " ", "");
    for (int i = 0; i < unordered.length; i++) {
      text.add(type.getFieldNames().get(i) + "=" + row.get(i));
    }
    return text.toString();
  }

  /** The columns in which two rows differ. */
  List<String> differingColumns(List<Object> one, List<Object> other) {
    List<String> names = new ArrayList<>();
    for (int i = 0; one != null && other != null && i < unordered.length; i++) {
      if (!String.valueOf(one.get(i)).equals(String.valueOf(other.get(i)))) {
        names.add(type.getFieldNames().get(i));
      }
    }
    return names;
  }

  /** The types of a row's fields, of a collection's elements, or of a map's keys and values. */
  static List<DataType> partsOf(DataType type) {
    // By name, since older releases lack some of these types.
    switch (type.getTypeRoot().name()) {
      case "ROW":
        return ((RowType) type).getFieldTypes();
      case "ARRAY":
        return Collections.singletonList(((ArrayType) type).getElementType());
      case "VECTOR":
        return Collections.singletonList(((VectorType) type).getElementType());
      case "MAP":
        return Arrays.asList(((MapType) type).getKeyType(), ((MapType) type).getValueType());
      case "MULTISET":
        return Arrays.asList(((MultisetType) type).getElementType(), DataTypes.INT().notNull());
      default:
        return Collections.emptyList();
    }
  }

  /** Some aggregates return their elements in the order of a Java hash table. */
  private static boolean isInHashOrder(DataField field, Map<String, String> options) {
    String prefix = "fields." + field.name() + ".";
    String function =
        options.getOrDefault(
            prefix + "aggregate-function",
            options.getOrDefault("fields.default-aggregate-function", ""));
    return function.startsWith("nested_") && options.containsKey(prefix + "nested-key")
        || function.equals("collect") && Boolean.parseBoolean(options.get(prefix + "distinct"));
  }

  private static List<Object> fields(InternalRow row, RowType type) {
    List<Object> values = new ArrayList<>();
    for (DataField field : type.getFields()) {
      values.add(value(row, values.size(), field.type()));
    }
    return values;
  }

  private static List<Object> elements(InternalArray array, DataType type) {
    List<Object> values = new ArrayList<>();
    while (values.size() < array.size()) {
      values.add(value(array, values.size(), type));
    }
    return values;
  }

  private static Object value(DataGetters source, int at, DataType type) {
    if (source.isNullAt(at)) {
      return null;
    }
    List<DataType> parts = partsOf(type);
    switch (type.getTypeRoot().name()) {
      case "ROW":
        return fields(source.getRow(at, parts.size()), (RowType) type);
      case "ARRAY":
        return elements(source.getArray(at), parts.get(0));
      case "VECTOR":
        return elements(InternalArray.class.cast(source.getVector(at)), parts.get(0));
      case "MAP":
      case "MULTISET":
        InternalMap map = source.getMap(at);
        List<Object> entries = elements(map.keyArray(), parts.get(0));
        List<Object> values = elements(map.valueArray(), parts.get(1));
        for (int i = 0; i < entries.size(); i++) {
          entries.set(i, Arrays.asList(entries.get(i), values.get(i)));
        }
        // Some of Paimon's readers pass entries through a hash table.
        entries.sort(Comparator.comparing(entry -> String.valueOf(((List<?>) entry).get(0))));
        return entries;
      case "CHAR":
      case "VARCHAR":
        byte[] bytes = source.getString(at).toBytes();
        String text = new String(bytes, StandardCharsets.UTF_8);
        return text.indexOf('\uFFFD') < 0 ? "'" + text.replace("'", "''") + "'" : hex(bytes);
      case "VARIANT":
        // A shredded value is rebuilt, and readers may lay out its bytes differently.
        return source.getVariant(at).toJson();
      case "BLOB":
        return hex(source.getBlob(at).toData());
      default:
        Object value = InternalRowUtils.get(source, at, type);
        // Where a cast to DECIMAL overflows, Paimon says that the value is not NULL and then
        // returns null.
        return value instanceof byte[] ? hex((byte[]) value) : Objects.toString(value, null);
    }
  }

  private static String hex(byte[] bytes) {
    StringBuilder text = new StringBuilder("0x");
    for (byte b : bytes) {
      text.append(Character.forDigit(b >> 4 & 15, 16)).append(Character.forDigit(b & 15, 16));
    }
    return text.toString();
  }
}
