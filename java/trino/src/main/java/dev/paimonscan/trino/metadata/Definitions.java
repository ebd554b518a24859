package dev.paimonscan.trino.metadata;

import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.types.TrinoTypes;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.VarcharType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.table.Table;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;

/** A table's columns, comments and keys, as Trino shows them. */
public final class Definitions {
  private static final String PRIMARY_KEY = "primary_key";
  private static final String PARTITIONED_BY = "partitioned_by";

  /** They appear in {@code SHOW CREATE TABLE}. */
  public static final List<PropertyMetadata<?>> PROPERTIES =
      List.of(
          names(PRIMARY_KEY, "The columns of the primary key"),
          names(PARTITIONED_BY, "The partition columns"));

  private Definitions() {}

  static ConnectorTableMetadata of(SchemaTableName name, Table table, TrinoTypes types) {
    Map<String, Object> properties = new LinkedHashMap<>();
    if (!table.primaryKeys().isEmpty()) {
      properties.put(PRIMARY_KEY, table.primaryKeys());
    }
    if (!table.partitionKeys().isEmpty()) {
      properties.put(PARTITIONED_BY, table.partitionKeys());
    }
    List<ColumnMetadata> columns =
        table.rowType().getFields().stream()
            .map(field -> of(table.rowType(), field, types))
            .toList();
    return new ConnectorTableMetadata(
        name, columns, properties, table.comment().filter(text -> !text.isEmpty()));
  }

  static ColumnMetadata of(RowType table, DataField field, TrinoTypes types) {
    return ColumnMetadata.builder()
        .setName(nameOf(table, field))
        .setType(types.of(field.type()))
        .setNullable(field.type().isNullable())
        .setComment(Optional.ofNullable(field.description()))
        .build();
  }

  /** By Trino's names, in the table's order. */
  static Map<String, Column> columns(Table table, TrinoTypes types) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (DataField field : table.rowType().getFields()) {
      columns.put(
          nameOf(table.rowType(), field),
          new Column(List.of(field.name()), types.of(field.type())));
    }
    return columns;
  }

  /**
   * Trino's names are in lower case. A column that would then be taken for another gets its field
   * id as well.
   */
  private static String nameOf(RowType table, DataField field) {
    String lower = field.name().toLowerCase(Locale.ENGLISH);
    boolean isClear =
        lower.equals(field.name())
            || table.getFields().stream()
                .noneMatch(
                    other -> other.id() != field.id() && other.name().equalsIgnoreCase(lower));
    return isClear ? lower : lower + "#" + field.id();
  }

  private static PropertyMetadata<?> names(String name, String description) {
    return new PropertyMetadata<>(
        name,
        description,
        new ArrayType(VarcharType.VARCHAR),
        List.class,
        List.of(),
        false,
        value -> (List<?>) value,
        value -> value);
  }
}
