package dev.paimonscan.table.internal.planning;

import dev.paimonscan.compat.SplitLayouts;
import dev.paimonscan.table.internal.descriptor.FilterJson;
import dev.paimonscan.table.internal.pieces.Pieces;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.Equal;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.GreaterOrEqual;
import org.apache.paimon.predicate.In;
import org.apache.paimon.predicate.IsNotNull;
import org.apache.paimon.predicate.LeafFunction;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.LessOrEqual;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.CharType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;

/**
 * Weakens a filter until Paimon's planner loses no row by it. The manifest's bounds for an ORC file
 * are padded for CHAR, spoilt by NaN and cut to a timestamp's precision, and no option tells
 * whether a table has such files. The planner also takes the columns of row tracking for NULL.
 */
public final class SoundBounds {
  /** Literals are not padded to more than this. */
  private static final int LONGEST_CHAR = 1024;

  /** Which tests of a float are left to prune by. */
  private enum FloatTests {
    NONE,
    THAT_NAN_FAILS,
    ALL
  }

  private final Table table;
  private final FloatTests floatTests;

  private SoundBounds(Table table, FloatTests floatTests) {
    this.table = table;
    this.floatTests = floatTests;
  }

  /**
   * The result is {@code null} if nothing is left. It prunes by no float, since Paimon 1.3 also
   * leaves a whole row group out of a Parquet file's bounds if that holds a NaN.
   */
  public static Predicate of(Predicate filter, Table table) {
    return new SoundBounds(table, FloatTests.NONE).whole(filter);
  }

  /**
   * For an engine whose reader gets no other filter than its planner. It loses no row of an ORC
   * file, and still prunes by the tests of a float that NaN fails.
   */
  public static Predicate forOrc(Predicate filter, Table table) {
    return new SoundBounds(table, FloatTests.THAT_NAN_FAILS).whole(filter);
  }

  /**
   * As {@link #forOrc}, but it prunes by every range, and so may lose a NaN that an ORC file's
   * bounds leave out. That does no harm if there is no such file, or if the engine puts NaN in no
   * range.
   */
  public static Predicate butForNaN(Predicate filter, Table table) {
    return new SoundBounds(table, FloatTests.ALL).whole(filter);
  }

  /** Whether the split has an ORC file, or is of a kind that does not tell. */
  public static boolean mayHoldOrc(Split split) {
    Split bare = SplitLayouts.bare(Pieces.whole(split));
    return !(bare instanceof DataSplit)
        || ((DataSplit) bare).dataFiles().stream().anyMatch(f -> f.fileName().endsWith(".orc"));
  }

  private Predicate whole(Predicate filter) {
    List<Predicate> tests = new ArrayList<>(PredicateBuilder.splitAnd(filter));
    if (!tests.removeIf(this::testsTracking)) {
      return weakened(filter);
    }
    return tests.isEmpty() ? null : weakened(PredicateBuilder.and(tests));
  }

  /** Under data evolution, Paimon does find row ids. */
  private boolean testsTracking(Predicate filter) {
    Set<String> columns = new HashSet<>();
    FilterJson.addColumns(filter, columns);
    return columns.contains(SpecialFields.SEQUENCE_NUMBER.name())
        || columns.contains(SpecialFields.ROW_ID.name())
            && !CoreOptions.fromMap(table.options()).dataEvolutionEnabled();
  }

  private Predicate weakened(Predicate filter) {
    if (filter instanceof CompoundPredicate) {
      CompoundPredicate compound = (CompoundPredicate) filter;
      List<Predicate> children = new ArrayList<>();
      compound.children().forEach(child -> children.add(weakened(child)));
      if (children.equals(compound.children())) {
        return filter;
      }
      return FilterJson.isAnd(compound)
          ? PredicateBuilder.and(children)
          : PredicateBuilder.or(children);
    }
    FieldRef field =
        filter instanceof LeafPredicate ? FilterJson.plainColumn((LeafPredicate) filter) : null;
    if (field == null || table.partitionKeys().contains(field.name())) {
      return filter;
    }
    LeafPredicate leaf = (LeafPredicate) filter;
    String function = FilterJson.paimonName(leaf.function());
    if (function.matches("Is(Not)?Null|Always.*")) {
      return filter;
    }
    if (mayHoldFinerDigits(field)) {
      return alsoTruncated(leaf, function, field);
    }
    if (field.type().isAnyOf(DataTypeRoot.FLOAT, DataTypeRoot.DOUBLE)) {
      return floatTests == FloatTests.NONE ? isNotNull(field) : alsoNaN(leaf, function, field);
    }
    if (!field.type().is(DataTypeRoot.CHAR)) {
      return filter;
    }
    boolean canPad =
        ((CharType) field.type()).getLength() <= LONGEST_CHAR
            && leaf.literals().stream().allMatch(literal -> literal instanceof BinaryString);
    return canPad ? alsoPadded(leaf, function, field) : isNotNull(field);
  }

  /**
   * If a file's first value is NaN, so are both its bounds. A later NaN is left out of them. A
   * bound of zero may have either sign.
   */
  private Predicate alsoNaN(LeafPredicate leaf, String function, FieldRef field) {
    List<Object> literals = leaf.literals();
    Predicate nan =
        test(field, Equal.INSTANCE, Collections.singletonList(typed(Double.NaN, field)));
    if (floatTests == FloatTests.ALL && leaf.equals(nan)) {
      return leaf;
    }
    if (!literals.stream().allMatch(x -> x instanceof Number && !Double.isNaN(asDouble(x)))) {
      return isNotNull(field);
    }
    List<Object> lows = new ArrayList<>(literals);
    List<Object> highs = new ArrayList<>(literals);
    lows.replaceAll(x -> asDouble(x) == 0 ? typed(-0.0, field) : x);
    highs.replaceAll(x -> asDouble(x) == 0 ? typed(0.0, field) : x);
    switch (function) {
      case "GreaterThan":
      case "GreaterOrEqual":
        return floatTests == FloatTests.ALL
            ? test(field, GreaterOrEqual.INSTANCE, lows)
            : isNotNull(field);
      case "LessThan":
      case "LessOrEqual":
        return PredicateBuilder.or(test(field, LessOrEqual.INSTANCE, highs), nan);
      case "Between":
        return PredicateBuilder.and(
            test(field, GreaterOrEqual.INSTANCE, lows.subList(0, 1)),
            PredicateBuilder.or(test(field, LessOrEqual.INSTANCE, highs.subList(1, 2)), nan));
      case "Equal":
      case "In":
        Set<Object> both = new LinkedHashSet<>(lows);
        both.addAll(highs);
        return PredicateBuilder.or(test(field, In.INSTANCE, new ArrayList<>(both)), nan);
      default:
        return isNotNull(field);
    }
  }

  private static double asDouble(Object number) {
    return ((Number) number).doubleValue();
  }

  private static Object typed(double value, FieldRef field) {
    return field.type().is(DataTypeRoot.FLOAT) ? (Object) (float) value : (Object) value;
  }

  private static boolean mayHoldFinerDigits(FieldRef field) {
    return field.type().is(DataTypeFamily.TIMESTAMP)
        && DataTypeChecks.getPrecision(field.type()) <= 6;
  }

  /** A test that a value passes both as it is and truncated, if the value passes {@code leaf}. */
  private static Predicate alsoTruncated(LeafPredicate leaf, String function, FieldRef field) {
    List<Object> literals = leaf.literals();
    if (!literals.stream().allMatch(literal -> literal instanceof Timestamp)) {
      return isNotNull(field);
    }
    List<Object> floors = new ArrayList<>();
    literals.forEach(literal -> floors.add(truncated(literal, field)));
    switch (function) {
      case "LessThan":
      case "LessOrEqual":
        return test(field, LessOrEqual.INSTANCE, literals);
      case "GreaterThan":
      case "GreaterOrEqual":
        return test(field, GreaterOrEqual.INSTANCE, floors);
      case "Between":
        return PredicateBuilder.and(
            test(field, GreaterOrEqual.INSTANCE, floors.subList(0, 1)),
            test(field, LessOrEqual.INSTANCE, literals.subList(1, 2)));
      case "Equal":
      case "In":
        return floors.equals(literals) ? leaf : isNotNull(field);
      default:
        return isNotNull(field);
    }
  }

  /** Bounds and indexes hold milliseconds up to precision 3, and microseconds above it. */
  private static Timestamp truncated(Object literal, FieldRef field) {
    Timestamp time = (Timestamp) literal;
    int nanos = DataTypeChecks.getPrecision(field.type()) <= 3 ? 0 : time.getNanoOfMillisecond();
    return Timestamp.fromEpochMillis(time.getMillisecond(), nanos - nanos % 1000);
  }

  /** A test that a value passes both as it is and padded, if the value passes {@code leaf}. */
  private static Predicate alsoPadded(LeafPredicate leaf, String function, FieldRef field) {
    List<Object> literals = leaf.literals();
    switch (function) {
      case "Equal":
      case "In":
        Set<Object> both = new LinkedHashSet<>(literals);
        int distinct = both.size();
        literals.forEach(literal -> both.add(padded(literal, field)));
        return both.size() == distinct ? leaf : test(field, In.INSTANCE, new ArrayList<>(both));
      case "GreaterThan":
      case "GreaterOrEqual":
      case "StartsWith":
        return leaf;
      case "LessThan":
      case "LessOrEqual":
        return atMost(literals.get(0), field);
      case "Between":
        return PredicateBuilder.and(
            test(field, GreaterOrEqual.INSTANCE, literals.subList(0, 1)),
            atMost(literals.get(1), field));
      default:
        return isNotNull(field);
    }
  }

  /** Padding keeps the order, unless it takes the place of a byte below the space. */
  private static Predicate atMost(Object literal, FieldRef field) {
    for (byte unit : ((BinaryString) literal).toBytes()) {
      if (unit >= 0 && unit < ' ') {
        return isNotNull(field);
      }
    }
    return test(field, LessOrEqual.INSTANCE, Collections.singletonList(padded(literal, field)));
  }

  private static BinaryString padded(Object literal, FieldRef field) {
    BinaryString text = (BinaryString) literal;
    int spaces = Math.max(((CharType) field.type()).getLength() - text.numChars(), 0);
    byte[] bytes = Arrays.copyOf(text.toBytes(), text.getSizeInBytes() + spaces);
    Arrays.fill(bytes, text.getSizeInBytes(), bytes.length, (byte) ' ');
    return BinaryString.fromBytes(bytes);
  }

  /** Every test implies it, and it keeps the column in the authorization request. */
  private static Predicate isNotNull(FieldRef field) {
    return test(field, IsNotNull.INSTANCE, Collections.emptyList());
  }

  private static Predicate test(FieldRef field, LeafFunction function, List<Object> literals) {
    return new LeafPredicate(
        function, field.type(), field.index(), field.name(), new ArrayList<>(literals));
  }
}
