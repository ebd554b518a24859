package dev.paimonscan.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paimonscan.trino.types.TrinoTypes;
import io.trino.spi.variant.Variant;
import io.trino.testing.MaterializedRow;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;

/** Gives a value of the kit's JSON and of Trino's client the same text, if they are the same. */
final class KitValues {
  private KitValues() {}

  static Object ofJson(JsonNode json, DataType type) {
    if (json.isNull()) {
      return null;
    }
    String text = json.asText();
    List<DataType> parts = TrinoTypes.partsOf(type);
    return switch (type.getTypeRoot()) {
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text).setScale(DataTypeChecks.getScale(type));
      case CHAR, VARCHAR -> string(text, type);
      case DATE -> LocalDate.parse(text);
      case TIME_WITHOUT_TIME_ZONE -> LocalTime.parse(text);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          cut(LocalDateTime.parse(text.replace("Z", "")), type);
      case ARRAY, VECTOR ->
          json.valueStream().map(element -> ofJson(element, parts.getFirst())).toList();
      case MAP, MULTISET ->
          sorted(
              json.valueStream()
                  .map(entry -> ofJson(entry, RowType.of(parts.getFirst(), parts.getLast()))));
      case ROW ->
          IntStream.range(0, parts.size())
              .mapToObj(i -> ofJson(json.get(i), parts.get(i)))
              .toList();
      default -> text;
    };
  }

  static Object ofTrino(Object value, DataType type) {
    if (value == null) {
      return null;
    }
    List<DataType> parts = TrinoTypes.partsOf(type);
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> string((String) value, type);
      case BINARY, VARBINARY, BLOB, GEOMETRY, GEOGRAPHY -> HexFormat.of().formatHex((byte[]) value);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          LocalDateTime.ofInstant(((ZonedDateTime) value).toInstant(), ZoneOffset.UTC);
      case VARIANT -> variant((Variant) value);
      case ARRAY, VECTOR ->
          ((List<?>) value).stream().map(element -> ofTrino(element, parts.getFirst())).toList();
      case MAP, MULTISET ->
          sorted(
              ((Map<?, ?>) value)
                  .entrySet().stream()
                      .map(
                          entry ->
                              Arrays.asList(
                                  ofTrino(entry.getKey(), parts.getFirst()),
                                  ofTrino(entry.getValue(), parts.getLast()))));
      case ROW ->
          IntStream.range(0, parts.size())
              .mapToObj(i -> ofTrino(((MaterializedRow) value).getField(i), parts.get(i)))
              .toList();
      default -> value;
    };
  }

  static List<String> sorted(Stream<?> values) {
    return values.map(String::valueOf).sorted().toList();
  }

  private static String string(String text, DataType type) {
    return '"' + (type.is(DataTypeRoot.CHAR) ? text.replaceAll(" +\\z", "") : text) + '"';
  }

  /** Trino's type has no room for digits beyond the precision. */
  private static LocalDateTime cut(LocalDateTime time, DataType type) {
    return time.minusNanos(
        time.getNano() % (long) Math.pow(10, 9 - DataTypeChecks.getPrecision(type)));
  }

  private static String variant(Variant value) {
    return new GenericVariant(value.data().getBytes(), value.metadata().toSlice().getBytes())
        .toJson(ZoneOffset.UTC);
  }
}
