package dev.paimonscan.table.internal.planning;

import dev.paimonscan.table.internal.descriptor.FilterJson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.GreaterOrEqual;
import org.apache.paimon.predicate.In;
import org.apache.paimon.predicate.IsNotNull;
import org.apache.paimon.predicate.LeafFunction;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.LessOrEqual;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.types.CharType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;

/**
 * Weakens a filter until Paimon's planner loses no row by it. The manifest's bounds for an ORC file
 * are padded for CHAR, spoilt by NaN and cut to a timestamp's precision, and no option tells
 * whether a table has such files. The native reader prunes by the whole filter again.
 */
final class SoundBounds {
  /** Literals are not padded to more than this. */
  private static final int LONGEST_CHAR = 1024;

  private SoundBounds() {}

  static Predicate of(Predicate filter, List<String> partitionKeys) {
    if (filter instanceof CompoundPredicate) {
      CompoundPredicate compound = (CompoundPredicate) filter;
      List<Predicate> children = new ArrayList<>();
      compound.children().forEach(child -> children.add(of(child, partitionKeys)));
      if (children.equals(compound.children())) {
        return filter;
      }
      return FilterJson.isAnd(compound)
          ? PredicateBuilder.and(children)
          : PredicateBuilder.or(children);
    }
    FieldRef field =
        filter instanceof LeafPredicate ? FilterJson.plainColumn((LeafPredicate) filter) : null;
    if (field == null
        || partitionKeys.contains(field.name())
        || !(mayHoldFinerDigits(field)
            || field.type().isAnyOf(DataTypeRoot.CHAR, DataTypeRoot.FLOAT, DataTypeRoot.DOUBLE))) {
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
    boolean canPad =
        field.type().is(DataTypeRoot.CHAR)
            && ((CharType) field.type()).getLength() <= LONGEST_CHAR
            && leaf.literals().stream().allMatch(literal -> literal instanceof BinaryString);
    return canPad ? alsoPadded(leaf, function, field) : isNotNull(field);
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
