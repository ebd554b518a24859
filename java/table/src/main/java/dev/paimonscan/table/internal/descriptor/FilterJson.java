package dev.paimonscan.table.internal.descriptor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.compat.ReadInternals;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.RowType;

/**
 * A Paimon predicate as a descriptor's filter. A leaf that has no exact translation becomes "true",
 * which is sound since Paimon has no NOT above its leaves; the result is then good only as a hint.
 */
public final class FilterJson {
  private static final long MILLIS_PER_DAY = 86_400_000;

  /** Of alternating AND and OR. With a leaf, they stay within the nesting of a descriptor. */
  private static final int MOST_LEVELS = 60;

  /** As microseconds, more would not fit 64 bits. */
  private static final long MOST_MILLIS = Long.MAX_VALUE / 1000 - 1;

  /**
   * By the name of the function's class, since older releases lack many. A leading {@code !}
   * negates.
   */
  private static final Map<String, String> OPERATORS =
      pairs(
          "Equal=eq NotEqual=ne LessThan=lt LessOrEqual=le GreaterThan=gt GreaterOrEqual=ge In=in NotIn=not_in"
              + " Between=between NotBetween=!between IsNull=is_null IsNotNull=is_not_null IsNaN=is_nan"
              + " StartsWith=starts_with NotStartsWith=!starts_with EndsWith=ends_with NotEndsWith=!ends_with"
              + " Contains=contains NotContains=!contains Like=like NotLike=!like ArrayContains=array_contains"
              + " ArrayContainsAll=array_contains_all ArraysOverlap=arrays_overlap");

  private static final Set<DataTypeRoot> ALL_TYPES = roots(".*");
  private static final Set<DataTypeRoot> FLOATS = roots("FLOAT|DOUBLE");
  private static final Set<DataTypeRoot> STRINGS = roots("(VAR)?CHAR");
  private static final Set<DataTypeRoot> ORDERED_TYPES =
      roots("(VAR)?(CHAR|BINARY)|BOOLEAN|.*INT.*|FLOAT|DOUBLE|DECIMAL|DATE|TIME.*");

  private final RowType tableType;
  private String gap;
  public final Object json;

  public FilterJson(Predicate predicate, RowType tableType) {
    this.tableType = tableType;
    json = translate(predicate, 0);
  }

  /**
   * Why the filter passes more rows than the predicate, or {@code null} if it does not. It holds no
   * literal.
   */
  String gap() {
    return gap;
  }

  /** Whether it is AND rather than OR. */
  public static boolean isAnd(CompoundPredicate predicate) {
    return ReadInternals.AND.isOn(ReadInternals.JUNCTION.call(predicate));
  }

  /**
   * The top-level column that a leaf tests directly, or {@code null} if it tests an expression or a
   * nested field.
   */
  @SuppressWarnings("deprecation") // Paimon 1.3 has no other accessor.
  public static FieldRef plainColumn(LeafPredicate leaf) {
    return !ReadInternals.TRANSFORM.exists()
            || ReadInternals.TRANSFORM.call(leaf).getClass() == ReadInternals.PLAIN_COLUMN.type()
        ? leaf.fieldRef()
        : null;
  }

  /** Adds the names of the top-level columns that the filter tests. */
  public static void addColumns(Predicate filter, Set<String> names) {
    if (filter instanceof CompoundPredicate) {
      ((CompoundPredicate) filter).children().forEach(child -> addColumns(child, names));
    } else if (filter instanceof LeafPredicate) {
      FieldRef field = plainColumn((LeafPredicate) filter);
      names.addAll(
          field != null
              ? Collections.singletonList(field.name())
              : ((LeafPredicate) filter).fieldNames());
    }
  }

  /** A class of the user's own keeps its package, so that it matches nothing. */
  public static String paimonName(Object part) {
    return part.getClass().getName().replace("org.apache.paimon.predicate.", "");
  }

  private Object translate(Predicate predicate, int depth) {
    try {
      if (predicate instanceof LeafPredicate) {
        return leaf((LeafPredicate) predicate);
      }
      if (!(predicate instanceof CompoundPredicate)) {
        throw new Unsupported("the predicate " + paimonName(predicate));
      }
      if (depth == MOST_LEVELS) {
        throw new Unsupported("a filter of more than " + MOST_LEVELS + " levels");
      }
      boolean and = isAnd((CompoundPredicate) predicate);
      List<Object> args = new ArrayList<>();
      for (Predicate part :
          and ? PredicateBuilder.splitAnd(predicate) : PredicateBuilder.splitOr(predicate)) {
        args.add(translate(part, depth + 1));
      }
      return junction(and ? "and" : "or", args);
    } catch (Unsupported e) {
      gap = e.getMessage();
      return constant(true);
    }
  }

  private Object leaf(LeafPredicate leaf) {
    String function = paimonName(leaf.function());
    if (function.equals("AlwaysTrue") || function.equals("AlwaysFalse")) {
      return constant(function.equals("AlwaysTrue"));
    }
    String operator = OPERATORS.get(function);
    if (operator == null) {
      throw new Unsupported("the function " + function);
    }
    String op = operator.replace("!", "");
    List<String> path = new ArrayList<>();
    DataType type = literalType(op, column(leaf, path));
    List<Object> literals = new ArrayList<>();
    for (Object literal : leaf.literals()) {
      literals.add(literal == null ? null : literal(literal, type));
    }
    boolean takesList =
        op.equals("in")
            || op.equals("not_in")
            || op.equals("array_contains_all")
            || op.equals("arrays_overlap");
    if (!takesList && literals.contains(null)) {
      // Paimon fails a row on any NULL literal, even in NOT BETWEEN, where SQL may pass it.
      return constant(false);
    }
    if (op.equals("like")
        && literals.get(0).toString().replaceAll("\\\\[\\\\%_]", "").contains("\\")) {
      throw new Unsupported("a LIKE pattern with an unknown escape");
    }
    Map<String, Object> test = new LinkedHashMap<>();
    test.put("op", op);
    test.put("column", path);
    if (takesList || op.equals("between")) {
      test.put("values", literals);
    } else if (!literals.isEmpty()) {
      test.put("value", literals.get(0));
    }
    return op.equals(operator) ? test : junction("not", Collections.singletonList(test));
  }

  /** Fills in the names that lead to the tested value, and returns its type. */
  private DataType column(LeafPredicate leaf, List<String> path) {
    FieldRef field = plainColumn(leaf);
    List<?> nested = Collections.emptyList();
    if (field == null) {
      Object transform = ReadInternals.TRANSFORM.call(leaf);
      if (!ReadInternals.NESTED_COLUMN.isOn(transform)) {
        throw new Unsupported("the expression " + paimonName(transform));
      }
      field = ReadInternals.NESTED_COLUMN.call(transform);
      nested = ReadInternals.NESTED_PATH.call(transform);
    }
    // Paimon goes by position in some places and by name in others, so the two must agree.
    int index = tableType.getFieldIndex(field.name());
    if (index < 0
        || index != field.index()
        || !tableType.getTypeAt(index).equalsIgnoreNullable(field.type())) {
      throw new Unsupported(
          "a test of "
              + field.name()
              + ", which the table does not have at that position and of that type");
    }
    path.add(field.name());
    DataType type = field.type();
    for (Object name : nested) {
      path.add((String) name);
      type = ((RowType) type).getField((String) name).type();
    }
    return type;
  }

  private static DataType literalType(String op, DataType column) {
    DataType type =
        op.startsWith("array") && column instanceof ArrayType
            ? ((ArrayType) column).getElementType()
            : column;
    Set<DataTypeRoot> roots;
    if (op.endsWith("null")) {
      roots = ALL_TYPES;
    } else if (op.equals("is_nan")) {
      roots = FLOATS;
    } else if (op.endsWith("with") || op.equals("contains") || op.equals("like")) {
      roots = STRINGS;
    } else {
      roots = ORDERED_TYPES;
    }
    if (!roots.contains(type.getTypeRoot()) || op.startsWith("array") && type == column) {
      throw new Unsupported("the test " + op + " on " + column);
    }
    return type;
  }

  private static String literal(Object given, DataType type) {
    // Paimon's metadata tables also take a plain string.
    boolean isText = given instanceof String && UTF_8.newEncoder().canEncode((String) given);
    Object value = isText ? BinaryString.fromString((String) given) : given;
    String text = InternalRow.getDataClass(type).isInstance(value) ? text(value, type) : null;
    if (text == null) {
      throw new Unsupported("a literal that is not a value of type " + type);
    }
    return text;
  }

  private static String text(Object value, DataType type) {
    if (value instanceof BinaryString) {
      String text = value.toString();
      return BinaryString.fromString(text).equals(value) ? text : null;
    }
    if (value instanceof byte[]) {
      StringBuilder hex = new StringBuilder();
      for (byte b : (byte[]) value) {
        hex.append(Character.forDigit(b >> 4 & 15, 16)).append(Character.forDigit(b & 15, 16));
      }
      return hex.toString();
    }
    if (value instanceof Decimal) {
      BigDecimal number = ((Decimal) value).toBigDecimal();
      DecimalType column = (DecimalType) type;
      int mostDigits = Decimal.isCompact(column.getPrecision()) ? 18 : DecimalType.MAX_PRECISION;
      return number.precision() - number.scale() + column.getScale() <= mostDigits
          ? number.toPlainString()
          : null;
    }
    if (value instanceof Timestamp) {
      long millis = ((Timestamp) value).getMillisecond();
      return -MOST_MILLIS < millis && millis < MOST_MILLIS
          ? ((Timestamp) value).toLocalDateTime().toString()
          : null;
    }
    switch (type.getTypeRoot()) {
      case DATE:
        return LocalDate.ofEpochDay((Integer) value).toString();
      case TIME_WITHOUT_TIME_ZONE:
        int millis = (Integer) value;
        return 0 <= millis && millis < MILLIS_PER_DAY
            ? LocalTime.ofNanoOfDay(millis * 1_000_000L).toString()
            : null;
      default:
        return value.toString();
    }
  }

  private static Object constant(boolean value) {
    return junction(value ? "and" : "or", Collections.emptyList());
  }

  private static Object junction(String op, List<?> args) {
    Map<String, Object> junction = new LinkedHashMap<>();
    junction.put("op", op);
    junction.put("args", args);
    return junction;
  }

  private static Set<DataTypeRoot> roots(String pattern) {
    Set<DataTypeRoot> roots = EnumSet.allOf(DataTypeRoot.class);
    roots.removeIf(root -> !root.name().matches(pattern));
    return roots;
  }

  private static Map<String, String> pairs(String text) {
    Map<String, String> pairs = new HashMap<>();
    for (String pair : text.split(" ")) {
      pairs.put(pair.split("=")[0], pair.split("=")[1]);
    }
    return pairs;
  }
}
