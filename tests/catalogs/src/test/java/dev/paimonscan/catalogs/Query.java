package dev.paimonscan.catalogs;

import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.ScanPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** A read that either reader can run. Each run loads the table again. */
final class Query {
  private interface Step {
    ReadBuilder apply(ReadBuilder builder, RowType type);
  }

  private final String name;
  private final Callable<Table> table;
  private final Step steps;

  Query(String name, Callable<Table> table) {
    this(name, table, (builder, type) -> builder);
  }

  private Query(String name, Callable<Table> table, Step steps) {
    this.name = name;
    this.table = table;
    this.steps = steps;
  }

  /** With per-query options, each {@code key=value}. */
  Query with(String... options) {
    return new Query(
        name + " " + Arrays.toString(options),
        () -> table.call().copy(Warehouse.options(options)),
        steps);
  }

  Query select(String... columns) {
    return then(
        "select " + Arrays.toString(columns),
        (builder, type) -> builder.withReadType(type.project(columns)));
  }

  Query where(String column, Object value) {
    Object literal = value instanceof String ? BinaryString.fromString((String) value) : value;
    return then(
        "where " + column + " = " + value,
        (builder, type) ->
            builder.withFilter(
                new PredicateBuilder(type).equal(type.getFieldIndex(column), literal)));
  }

  Query limit(int rows) {
    return then("limit " + rows, (builder, type) -> builder.withLimit(rows));
  }

  ScanPlan plan() throws Exception {
    return ScanPlan.of(builder(NativeReadBuilder::strict));
  }

  /** Stock Paimon's answer through the live catalog, in the form of {@link Worker}'s. */
  List<String> paimonRows() throws Exception {
    ReadBuilder builder = builder(Table::newReadBuilder);
    RowType type = builder.readType();
    List<String> lines = new ArrayList<>();
    try (RecordReader<InternalRow> reader =
        builder.newRead().executeFilter().createReader(builder.newScan().plan())) {
      reader.forEachRemaining(row -> lines.add(fields(row, type)));
    }
    Collections.sort(lines);
    lines.add(0, String.join(" ", type.getFieldNames()));
    return lines;
  }

  @Override
  public String toString() {
    return name;
  }

  private Query then(String words, Step step) {
    return new Query(
        name + " " + words, table, (builder, type) -> step.apply(steps.apply(builder, type), type));
  }

  private ReadBuilder builder(Function<Table, ReadBuilder> reader) throws Exception {
    Table loaded = table.call();
    return steps.apply(reader.apply(loaded), loaded.rowType());
  }

  private static String fields(InternalRow row, RowType type) {
    return IntStream.range(0, type.getFieldCount())
        .mapToObj(i -> text(InternalRowUtils.get(row, i, type.getTypeAt(i)), type.getTypeAt(i)))
        .collect(Collectors.joining(" "));
  }

  private static String text(Object value, DataType type) {
    if (value == null) {
      return "NULL";
    } else if (type instanceof RowType) {
      return "(" + fields((InternalRow) value, (RowType) type) + ")";
    } else if (type instanceof ArrayType) {
      InternalArray array = (InternalArray) value;
      DataType element = ((ArrayType) type).getElementType();
      return IntStream.range(0, array.size())
          .mapToObj(i -> text(InternalRowUtils.get(array, i, element), element))
          .collect(Collectors.joining(" ", "[", "]"));
    }
    return (value instanceof Timestamp ? ((Timestamp) value).toLocalDateTime() : value).toString();
  }
}
