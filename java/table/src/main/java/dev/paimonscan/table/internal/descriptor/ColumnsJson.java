package dev.paimonscan.table.internal.descriptor;

import dev.paimonscan.ScanException.Unsupported;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.types.VariantType;

/**
 * A read type as a descriptor's columns. It must be a pruning of the table's type, in which a ROW
 * may stand for keys of a MAP or for paths of a VARIANT. Casts are refused.
 */
final class ColumnsJson {
  /** Paimon describes an extraction in a field's description, after one of these. */
  private static final String KEYS = "__PAIMON_MAP_SELECTED_KEYS:";

  private static final String PATH = "__VARIANT_METADATA";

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
      boolean isRow = field.type() instanceof RowType;
      if (isRow && stored.type() instanceof MapType && note != null && note.startsWith(KEYS)) {
        selectors.add(part(stored, "keys", keys(field, (MapType) stored.type())));
      } else if (isRow && stored.type() instanceof VariantType) {
        selectors.add(part(stored, "paths", paths(field)));
      } else if (note != null && note.startsWith("__") && !note.equals(stored.description())) {
        throw new Unsupported("the read type asks for an unknown extraction from " + field.name());
      } else {
        List<Object> parts = prune(field.type(), stored.type(), field.name());
        selectors.add(parts == null ? stored.name() : part(stored, "fields", parts));
      }
    }
    return selectors;
  }

  private static Map<String, Object> part(DataField column, String kind, List<?> parts) {
    Map<String, Object> selector = new LinkedHashMap<>();
    selector.put("column", column.name());
    selector.put(kind, parts);
    return selector;
  }

  private static List<String> keys(DataField wanted, MapType map) {
    List<String> keys = Arrays.asList(wanted.description().substring(KEYS.length()).split(";", -1));
    List<DataType> types = ((RowType) wanted.type()).getFieldTypes();
    if (types.size() != keys.size()
        || !types.stream().allMatch(map.getValueType()::equalsIgnoreNullable)) {
      throw new Unsupported(
          "the read type asks for keys of " + wanted.name() + " as other types than its values");
    }
    return keys;
  }

  private static List<Object> paths(DataField wanted) {
    List<Object> paths = new ArrayList<>();
    for (DataField part : ((RowType) wanted.type()).getFields()) {
      String note = part.description();
      String[] words =
          note != null && note.startsWith(PATH) ? note.substring(PATH.length()).split(";") : null;
      if (words == null || words.length != 3) {
        throw new Unsupported(
            "the read type asks for " + wanted.name() + " as a ROW that names no paths");
      }
      Map<String, Object> path = new LinkedHashMap<>();
      path.put("name", part.name());
      path.put("path", words[0]);
      path.put("type", part.type());
      path.put("failOnError", Boolean.parseBoolean(words[1]));
      path.put("timeZone", words[2]);
      paths.add(path);
    }
    return paths;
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
