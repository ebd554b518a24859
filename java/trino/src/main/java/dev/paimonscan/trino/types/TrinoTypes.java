package dev.paimonscan.trino.types;

import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import io.trino.spi.type.VariantType;
import java.util.List;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.VectorType;

/** The Trino type that shows each of Paimon's. */
public final class TrinoTypes {
  private final TypeOperators operators;

  public TrinoTypes(TypeOperators operators) {
    this.operators = operators;
  }

  public Type of(DataType type) {
    List<DataType> parts = partsOf(type);
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> BooleanType.BOOLEAN;
      case TINYINT -> TinyintType.TINYINT;
      case SMALLINT -> SmallintType.SMALLINT;
      case INTEGER -> IntegerType.INTEGER;
      case BIGINT -> BigintType.BIGINT;
      case FLOAT -> RealType.REAL;
      case DOUBLE -> DoubleType.DOUBLE;
      case DECIMAL ->
          DecimalType.createDecimalType(
              DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type));
      case CHAR ->
          DataTypeChecks.getLength(type) <= CharType.MAX_LENGTH
              ? CharType.createCharType(DataTypeChecks.getLength(type))
              : VarcharType.VARCHAR;
      // Paimon does not enforce the length, and Trino's optimizer would rely on it.
      case VARCHAR -> VarcharType.VARCHAR;
      case BINARY, VARBINARY, BLOB, GEOMETRY, GEOGRAPHY -> VarbinaryType.VARBINARY;
      case DATE -> DateType.DATE;
      // Paimon keeps milliseconds, whatever the precision says.
      case TIME_WITHOUT_TIME_ZONE -> TimeType.TIME_MILLIS;
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          TimestampType.createTimestampType(DataTypeChecks.getPrecision(type));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          TimestampWithTimeZoneType.createTimestampWithTimeZoneType(
              DataTypeChecks.getPrecision(type));
      case VARIANT -> VariantType.VARIANT;
      case ARRAY, VECTOR -> new ArrayType(of(parts.getFirst()));
      case MAP, MULTISET -> new MapType(of(parts.getFirst()), of(parts.getLast()), operators);
      case ROW ->
          RowType.from(
              ((org.apache.paimon.types.RowType) type)
                  .getFields().stream()
                      .map(field -> RowType.field(field.name(), of(field.type())))
                      .toList());
    };
  }

  /** The types of an element, of a key and a value, or of fields. */
  public static List<DataType> partsOf(DataType type) {
    return switch (type.getTypeRoot()) {
      case VECTOR -> List.of(((VectorType) type).getElementType());
      case MULTISET -> List.of(((MultisetType) type).getElementType(), DataTypes.INT());
      case ARRAY, MAP, ROW -> DataTypeChecks.getNestedTypes(type);
      default -> List.of();
    };
  }

  /** The same for the Trino type of an array, a map or a row. */
  public static List<Type> partsOf(Type type) {
    if (type instanceof MapType map) {
      return List.of(map.getKeyType(), map.getValueType());
    }
    return type instanceof ArrayType array
        ? List.of(array.getElementType())
        : ((RowType) type).getFieldTypes();
  }
}
