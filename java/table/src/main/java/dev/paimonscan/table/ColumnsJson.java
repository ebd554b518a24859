package dev.paimonscan.table;

import dev.paimonscan.ScanException.Unsupported;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;

/**
 * A read type as a descriptor's columns. It must be a pruning of the table's type: casts and
 * extractions are refused.
 */
final class ColumnsJson {
  private ColumnsJson() {}

  /** Paimon matches fields by id, whatever the read type calls them. */
  static List<Object> select(RowType wanted, RowType whole) {
    List<Object> selectors = new ArrayList<>();
    for (DataField field : wanted.getFields()) {
      if (!whole.containsField(field.id())) {
        throw new Unsupported(
            "the read type has the field " + field.name() + ", whose id the table does not have");
      }
      DataField stored = whole.getField(field.id());
      String note = field.description();
      if (note != null && note.startsWith("__") && !Objects.equals(note, stored.description())) {
        throw new Unsupported("the read type asks for an extraction from " + field.name());
      }
      List<Object> parts = prune(field.type(), stored.type(), field.name());
      if (parts == null) {
        selectors.add(stored.name());
      } else {
        Map<String, Object> selector = new LinkedHashMap<>();
        selector.put("column", stored.name());
        selector.put("fields", parts);
        selectors.add(selector);
      }
    }
    return selectors;
  }

  /** The fields to keep of the ROW that the type is or holds; {@code null} for the whole value. */
  private static List<Object> prune(DataType wanted, DataType whole, String name) {
    if (wanted instanceof RowType && whole instanceof RowType) {
      List<Object> parts = select((RowType) wanted, (RowType) whole);
      return parts.equals(((RowType) whole).getFieldNames()) ? null : parts;
    }
    if (wanted instanceof ArrayType && whole instanceof ArrayType) {
      return prune(
          ((ArrayType) wanted).getElementType(), ((ArrayType) whole).getElementType(), name);
    }
    if (wanted instanceof MapType
        && whole instanceof MapType
        && prune(((MapType) wanted).getKeyType(), ((MapType) whole).getKeyType(), name) == null) {
      return prune(((MapType) wanted).getValueType(), ((MapType) whole).getValueType(), name);
    }
    if (!wanted.equalsIgnoreNullable(whole)) {
      throw new Unsupported(
          "the read type asks for "
              + name
              + " as "
              + wanted
              + ", which is not a pruning of "
              + whole);
    }
    return null;
  }
}
