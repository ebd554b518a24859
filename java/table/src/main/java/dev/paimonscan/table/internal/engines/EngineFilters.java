package dev.paimonscan.table.internal.engines;

import dev.paimonscan.compat.ReadInternals;
import dev.paimonscan.table.internal.descriptor.FilterJson;
import dev.paimonscan.table.internal.planning.SoundBounds;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.Table;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.JsonSerdeUtil;

/**
 * Chooses the filters of a SQL engine that may be applied row by row. Paimon only prunes by them,
 * so there no row is lost that the engine keeps and Paimon's comparison rejects: engines take -0.0
 * for 0.0, pad CHAR, and may see no nanoseconds. For paimon-scan's own engine adapters; no API.
 */
public final class EngineFilters {
  private static final List<String> COMPARISONS =
      Arrays.asList(
          "Equal",
          "NotEqual",
          "LessThan",
          "LessOrEqual",
          "GreaterThan",
          "GreaterOrEqual",
          "Between",
          "In",
          "IsNull",
          "IsNotNull");

  private EngineFilters() {}

  /**
   * Whether the filter names only these columns, and means to Paimon what it does in SQL. On an
   * unsupported release no test does.
   */
  public static boolean meansTheSame(Predicate filter, List<String> columns) {
    return compares(filter, columns, EngineFilters::comparesTheSame);
  }

  /**
   * A filter of these columns that passes every row which the given one passes in SQL, if there is
   * one. {@code zonedTimes} if the engine's literals for local-zoned timestamps are exact.
   */
  public static Optional<Predicate> forRows(
      Predicate filter, Table table, List<String> columns, boolean zonedTimes) {
    if (meansTheSame(filter, columns)) {
      return Optional.of(filter);
    }
    boolean canWiden =
        compares(
            filter,
            columns,
            type ->
                comparesTheSame(type)
                    || type.isAnyOf(DataTypeRoot.FLOAT, DataTypeRoot.DOUBLE)
                    || zonedTimes
                        && type.is(DataTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                        && DataTypeChecks.getPrecision(type) <= 6);
    return Optional.ofNullable(canWiden ? SoundBounds.butForNaN(filter, table) : null);
  }

  private static boolean compares(
      Predicate filter, List<String> columns, java.util.function.Predicate<DataType> types) {
    if (filter instanceof CompoundPredicate) {
      return ((CompoundPredicate) filter)
          .children().stream().allMatch(child -> compares(child, columns, types));
    }
    return filter instanceof LeafPredicate
        && !ReadInternals.READS.mismatch().isPresent()
        && COMPARISONS.contains(FilterJson.paimonName(((LeafPredicate) filter).function()))
        && Optional.ofNullable(FilterJson.plainColumn((LeafPredicate) filter))
            .filter(field -> columns.contains(field.name()) && types.test(field.type()))
            .isPresent();
  }

  /** The filter as a hint for a running scan. Parts that have no translation are left out. */
  public static String hintJson(Predicate filter, RowType tableType) {
    return JsonSerdeUtil.toFlatJson(new FilterJson(filter, tableType).json);
  }

  /** Whether SQL orders and equates values of this type as Paimon does. */
  public static boolean comparesTheSame(DataType type) {
    switch (type.getTypeRoot().name()) {
      case "BOOLEAN":
      case "TINYINT":
      case "SMALLINT":
      case "INTEGER":
      case "BIGINT":
      case "DECIMAL":
      case "DATE":
      case "VARCHAR":
        return true;
      case "TIMESTAMP_WITHOUT_TIME_ZONE":
        return DataTypeChecks.getPrecision(type) <= 6;
      default:
        return false;
    }
  }
}
