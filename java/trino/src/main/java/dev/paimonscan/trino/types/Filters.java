package dev.paimonscan.trino.types;

import dev.paimonscan.table.internal.engines.EngineFilters;
import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.handles.ScanHandle;
import io.airlift.slice.Slice;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.Ranges;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Int128;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.FieldTransform;
import org.apache.paimon.predicate.NestedFieldTransform;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.predicate.Transform;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;

/**
 * Trino's domains as Paimon's predicates. A predicate passes every row that its domain holds. If it
 * is exact it passes no other, which takes a type that both order alike: Trino pads CHAR, takes
 * -0.0 for 0.0 and puts NaN in no range.
 */
public final class Filters {
  /** More ranges than this become one that spans them, since each costs two comparisons a row. */
  private static final int MOST_RANGES = 32;

  private final PredicateBuilder builder;
  private final Transform field;
  private final DataType type;

  private Filters(RowType table, Column column) {
    builder = new PredicateBuilder(table);
    FieldRef root =
        new FieldRef(
            table.getFieldIndex(column.root()),
            column.root(),
            table.getField(column.root()).type());
    field =
        column.nested()
            ? new NestedFieldTransform(
                root, new ArrayList<>(column.path().subList(1, column.path().size())))
            : new FieldTransform(root);
    type = Fields.typeOf(table, column.path());
  }

  /** Empty if every row passes. */
  public static Optional<Predicate> of(RowType table, TupleDomain<Column> domains) {
    if (domains.isNone()) {
      return Optional.of(PredicateBuilder.alwaysFalse());
    }
    List<Predicate> tests = new ArrayList<>();
    domains
        .getDomains()
        .orElseThrow()
        .forEach(
            (column, domain) -> {
              if (isTestable(table, column)) {
                tests.add(new Filters(table, column).test(domain));
              }
            });
    return tests.isEmpty() ? Optional.empty() : Optional.of(PredicateBuilder.and(tests));
  }

  /** Whether the column's domains become predicates at all. */
  public static boolean isTestable(RowType table, Column column) {
    DataType type = Fields.typeOf(table, column.path());
    return isStored(table, column)
        && (ordersAlike(type)
            || type.isAnyOf(DataTypeRoot.CHAR, DataTypeRoot.FLOAT, DataTypeRoot.DOUBLE));
  }

  /** Paimon's planner and reader lose rows by tests of a column that they make up, as _ROW_ID. */
  private static boolean isStored(RowType table, Column column) {
    return !SpecialFields.isSystemField(table.getField(column.root()).id());
  }

  /**
   * Nested fields are never exact, since not all of Paimon's readers and planners treat them alike.
   */
  public static boolean isExact(RowType table, Column column, Domain domain) {
    if (column.nested() || !isTestable(table, column)) {
      return false;
    }
    ValueSet values = domain.getValues();
    Filters filters = new Filters(table, column);
    return values.isNone()
        || values.isAll()
        || ordersAlike(filters.type)
            && (filters.isList(values)
                || filters.isList(values.complement())
                || values.getRanges().getRangeCount() <= MOST_RANGES);
  }

  /** Whether Paimon's order of the stored values is Trino's order of those that it sees. */
  public static boolean ordersAlike(DataType type) {
    return EngineFilters.comparesTheSame(type) || type.is(DataTypeFamily.DATETIME);
  }

  /**
   * Whether Paimon ranks rows by these keys as Trino does. Stored timestamps may differ in digits
   * that Trino does not see, and then the next key decides.
   */
  public static boolean ranksAlike(RowType table, List<ScanHandle.Order> keys) {
    return IntStream.range(0, keys.size())
        .allMatch(
            i -> {
              Column column = keys.get(i).column();
              DataType type = Fields.typeOf(table, column.path());
              return !column.nested()
                  && isStored(table, column)
                  && ordersAlike(type)
                  && (i == keys.size() - 1 || !type.is(DataTypeFamily.TIMESTAMP));
            });
  }

  private Predicate test(Domain domain) {
    ValueSet values = domain.getValues();
    if (values.isNone()) {
      return builder.isNull(field);
    }
    Predicate test = values.isAll() ? builder.isNotNull(field) : test(values);
    return domain.isNullAllowed() ? PredicateBuilder.or(test, builder.isNull(field)) : test;
  }

  private Predicate test(ValueSet values) {
    if (type.is(DataTypeRoot.CHAR)) {
      // A stored value may end in any number of spaces.
      return values.isDiscreteSet() && values.getDiscreteSet().size() <= MOST_RANGES
          ? PredicateBuilder.or(
              values.getDiscreteSet().stream()
                  .map(value -> builder.startsWith(field, literal(value)))
                  .toList())
          : builder.isNotNull(field);
    }
    if (isList(values)) {
      return builder.in(field, literals(values));
    }
    if (isList(values.complement())) {
      return builder.notIn(field, literals(values.complement()));
    }
    Ranges ranges = values.getRanges();
    List<Range> tested =
        ranges.getRangeCount() <= MOST_RANGES
            ? ranges.getOrderedRanges()
            : List.of(ranges.getSpan());
    return PredicateBuilder.or(tested.stream().map(this::test).toList());
  }

  /** Whether these are single values, each of which is stored in one way. */
  private boolean isList(ValueSet values) {
    return values.isDiscreteSet() && ordersAlike(type) && !type.is(DataTypeFamily.TIMESTAMP);
  }

  private Predicate test(Range range) {
    List<Predicate> bounds = new ArrayList<>();
    range.getLowValue().ifPresent(low -> bounds.add(above(low, range.isLowInclusive())));
    range.getHighValue().ifPresent(high -> bounds.add(below(high, range.isHighInclusive())));
    return bounds.isEmpty() ? builder.isNotNull(field) : PredicateBuilder.and(bounds);
  }

  private Predicate above(Object low, boolean inclusive) {
    if (type.is(DataTypeFamily.TIMESTAMP)) {
      Timestamps stored = new Timestamps(type);
      return builder.greaterOrEqual(field, inclusive ? stored.startOf(low) : stored.endOf(low));
    }
    return inclusive
        ? builder.greaterOrEqual(field, withZero(literal(low), -0.0f))
        : builder.greaterThan(field, literal(low));
  }

  private Predicate below(Object high, boolean inclusive) {
    if (type.is(DataTypeFamily.TIMESTAMP)) {
      Timestamps stored = new Timestamps(type);
      return builder.lessThan(field, inclusive ? stored.endOf(high) : stored.startOf(high));
    }
    return inclusive
        ? builder.lessOrEqual(field, withZero(literal(high), 0.0f))
        : builder.lessThan(field, literal(high));
  }

  /** Gives a floating-point zero the sign that takes in both zeros. */
  private static Object withZero(Object literal, float zero) {
    if (literal instanceof Float number && number == 0) {
      return zero;
    }
    return literal instanceof Double number && number == 0 ? (Object) (double) zero : literal;
  }

  private List<Object> literals(ValueSet values) {
    return values.getDiscreteSet().stream().map(this::literal).toList();
  }

  private Object literal(Object value) {
    return switch (type.getTypeRoot()) {
      case TINYINT -> ((Long) value).byteValue();
      case SMALLINT -> ((Long) value).shortValue();
      case INTEGER, DATE -> Math.toIntExact((Long) value);
      case TIME_WITHOUT_TIME_ZONE ->
          (int) ((Long) value / io.trino.spi.type.Timestamps.PICOSECONDS_PER_MILLISECOND);
      case FLOAT -> Float.intBitsToFloat(((Long) value).intValue());
      case CHAR, VARCHAR -> BinaryString.fromBytes(((Slice) value).getBytes());
      case DECIMAL -> decimal(value);
      default -> value;
    };
  }

  private Decimal decimal(Object value) {
    int precision = DataTypeChecks.getPrecision(type);
    int scale = DataTypeChecks.getScale(type);
    return value instanceof Int128 wide
        ? Decimal.fromBigDecimal(new BigDecimal(wide.toBigInteger(), scale), precision, scale)
        : Decimal.fromUnscaledLong((Long) value, precision, scale);
  }
}
