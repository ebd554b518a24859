package dev.paimonscan.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.paimonscan.trino.types.Fields;
import dev.paimonscan.trino.types.TrinoTypes;
import io.trino.spi.type.TypeOperators;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;

/** A case of the kit as a SELECT, and its rows in a form that can be compared. */
final class KitQuery {
  private static final TrinoTypes TYPES = new TrinoTypes(new TypeOperators());
  private static final Map<String, String> OPERATORS =
      Map.of(
          "eq", "=", "ne", "<>", "lt", "<", "le", "<=", "gt", ">", "ge", ">=", "in", "IN", "not_in",
          "NOT IN");

  /** A column of the result: how SQL selects it, and the way to it in an expected row. */
  private record Output(String sql, DataType type, List<Integer> place, boolean unordered) {}

  private final KitCase read;
  private final RowType table;
  private final List<Output> outputs = new ArrayList<>();
  private final String unlimited;
  private boolean comparesAsPaimon = true;

  KitQuery(KitCase read, String from) {
    this.read = read;
    table = read.rowType();
    select(
        "",
        table,
        read.json().has("columns")
            ? read.strings("columns").stream().map(this::path).toList()
            : List.of(List.of()),
        List.of());
    String columns =
        outputs.isEmpty()
            ? "1"
            : outputs.stream().map(Output::sql).collect(Collectors.joining(", "));
    unlimited =
        "SELECT "
            + columns
            + " FROM "
            + from
            + (read.json().has("filter") ? " WHERE " + filter(read.json().get("filter")) : "");
  }

  String unlimited() {
    return unlimited;
  }

  String sql() {
    return unlimited + (read.json().has("limit") ? " LIMIT " + read.json().get("limit") : "");
  }

  boolean comparesAsPaimon() {
    return comparesAsPaimon;
  }

  List<String> expected() throws IOException {
    return read.expectedRows().stream()
        .map(
            row ->
                outputs.stream()
                    .map(
                        output -> {
                          JsonNode value = row;
                          for (int step : output.place) {
                            value = value.isNull() ? value : value.get(step);
                          }
                          return ordered(KitValues.ofJson(value, output.type), output);
                        })
                    .toList()
                    .toString())
        .toList();
  }

  List<String> rows(Cluster.Result result) {
    return result.result().getMaterializedRows().stream()
        .map(
            row ->
                IntStream.range(0, outputs.size())
                    .mapToObj(
                        i ->
                            ordered(
                                KitValues.ofTrino(row.getField(i), outputs.get(i).type),
                                outputs.get(i)))
                    .toList()
                    .toString())
        .toList();
  }

  void compare(List<String> expected, Cluster.Result result) {
    List<String> rows = rows(result);
    Multiset<String> unmatched = HashMultiset.create(expected);
    for (String row : rows) {
      assertTrue(
          unmatched.remove(row),
          () -> sql() + " gave " + row + ", and not " + unmatched.stream().limit(3).toList());
    }
    assertEquals(
        Math.min(expected.size(), read.json().path("limit").asInt(Integer.MAX_VALUE)),
        rows.size(),
        sql());
  }

  private static Object ordered(Object value, Output output) {
    return output.unordered && value instanceof List<?> elements
        ? KitValues.sorted(elements.stream())
        : value;
  }

  /** Fields of rows are selected one by one, which Trino pushes down. */
  private void select(String prefix, RowType row, List<List<String>> paths, List<Integer> place) {
    int position = 0;
    for (Map.Entry<String, List<List<String>>> field : byField(row, paths).entrySet()) {
      String sql = prefix.isEmpty() ? column(field.getKey()) : prefix + quoted(field.getKey());
      DataType type = row.getField(field.getKey()).type();
      List<Integer> deeper = Stream.concat(place.stream(), Stream.of(position++)).toList();
      if (type instanceof RowType nested && !field.getValue().contains(List.of())) {
        select(sql + ".", nested, field.getValue(), deeper);
      } else if (type instanceof MapType map && map.getKeyType().is(DataTypeFamily.CONSTRUCTED)) {
        // Trino's client cannot take such keys.
        outputs.add(
            new Output(
                "map_entries(" + sql + ")",
                new ArrayType(RowType.of(map.getKeyType(), map.getValueType())),
                deeper,
                true));
      } else {
        outputs.add(
            new Output(
                pruned(sql, type, field.getValue(), 0),
                pruned(type, field.getValue()),
                deeper,
                read.strings("unordered").contains(field.getKey())));
      }
    }
  }

  private static Map<String, List<List<String>>> byField(RowType row, List<List<String>> paths) {
    Map<String, List<List<String>>> rests = new LinkedHashMap<>();
    List<List<String>> named =
        paths.contains(List.of()) ? row.getFieldNames().stream().map(List::of).toList() : paths;
    named.forEach(
        path ->
            rests
                .computeIfAbsent(path.getFirst(), name -> new ArrayList<>())
                .add(path.subList(1, path.size())));
    return rests;
  }

  private static String pruned(String sql, DataType type, List<List<String>> paths, int depth) {
    if (paths.contains(List.of())) {
      return sql;
    }
    if (type instanceof RowType row) {
      return "IF("
          + sql
          + " IS NOT NULL, ROW("
          + byField(row, paths).entrySet().stream()
              .map(
                  field ->
                      pruned(
                          sql + "." + quoted(field.getKey()),
                          row.getField(field.getKey()).type(),
                          field.getValue(),
                          depth))
              .collect(Collectors.joining(", "))
          + "))";
    }
    String inner = pruned("v" + depth, TrinoTypes.partsOf(type).getLast(), paths, depth + 1);
    return (type instanceof MapType
            ? "transform_values(%s, (k%2$d, v%2$d) -> %3$s)"
            : "transform(%s, v%d -> %s)")
        .formatted(sql, depth, inner);
  }

  private static DataType pruned(DataType type, List<List<String>> paths) {
    if (paths.contains(List.of())) {
      return type;
    }
    if (type instanceof RowType row) {
      return RowType.of(
          byField(row, paths).entrySet().stream()
              .map(field -> pruned(row.getField(field.getKey()).type(), field.getValue()))
              .toArray(DataType[]::new));
    }
    DataType inner = pruned(TrinoTypes.partsOf(type).getLast(), paths);
    return type instanceof MapType map
        ? new MapType(map.getKeyType(), inner)
        : new ArrayType(inner);
  }

  private String filter(JsonNode test) {
    String op = test.get("op").asText();
    if (test.has("args")) {
      String args =
          test.get("args")
              .valueStream()
              .map(this::filter)
              .collect(Collectors.joining(") " + op + " (", "(", ")"));
      return op.equals("not") ? "NOT " + args : args;
    }
    List<String> path = path(test.get("column").asText());
    String column =
        column(path.getFirst())
            + path.stream().skip(1).map(name -> "." + quoted(name)).collect(Collectors.joining());
    DataType whole = Fields.typeOf(table, path);
    DataType type = op.equals("array_contains") ? TrinoTypes.partsOf(whole).getFirst() : whole;
    comparesAsPaimon &= !type.isAnyOf(DataTypeRoot.CHAR, DataTypeRoot.FLOAT, DataTypeRoot.DOUBLE);
    List<String> values =
        (test.has("value") ? Stream.of(test.get("value")) : test.path("values").valueStream())
            .map(value -> literal(value, type))
            .toList();
    return switch (op) {
      case "is_null" -> column + " IS NULL";
      case "is_not_null" -> column + " IS NOT NULL";
      case "is_nan" -> "is_nan(" + column + ")";
      case "between" -> column + " BETWEEN " + String.join(" AND ", values);
      case "like" -> column + " LIKE " + values.getFirst() + " ESCAPE '\\'";
      case "starts_with" -> "starts_with(" + column + ", " + values.getFirst() + ")";
      case "ends_with" ->
          "starts_with(reverse(CAST("
              + column
              + " AS varchar)), reverse("
              + values.getFirst()
              + "))";
      case "contains" -> "strpos(" + column + ", " + values.getFirst() + ") > 0";
      case "array_contains" -> "contains(" + column + ", " + values.getFirst() + ")";
      default -> column + " " + OPERATORS.get(op) + " (" + String.join(", ", values) + ")";
    };
  }

  private static String literal(JsonNode value, DataType type) {
    String text = value.asText().replace("'", "''");
    if (value.isNull()) {
      return "NULL";
    } else if (type.is(DataTypeFamily.BINARY_STRING)) {
      return "X'" + text + "'";
    } else if (type.is(DataTypeFamily.CHARACTER_STRING)) {
      return "'" + text + "'";
    } else if (type.is(DataTypeFamily.TIMESTAMP)) {
      return "TIMESTAMP '" + text.replace('T', ' ').replace("Z", " UTC") + "'";
    }
    return type.is(DataTypeRoot.DECIMAL)
        ? "DECIMAL '" + text + "'"
        : "CAST('" + text + "' AS " + TYPES.of(type).getDisplayName() + ")";
  }

  private List<String> path(String column) {
    return table.containsField(column) ? List.of(column) : List.of(column.split("\\."));
  }

  private String column(String name) {
    boolean hasTwin =
        !name.equals(name.toLowerCase(Locale.ROOT))
            && table.containsField(name.toLowerCase(Locale.ROOT));
    return quoted(hasTwin ? name + "#" + table.getField(name).id() : name);
  }

  private static String quoted(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
