package dev.paimonscan.tools;

import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;

/** Random data types that a table's file formats can hold. */
final class RandomTypes {
  private final Dice dice;
  private final List<String> formats;
  private int names;

  RandomTypes(Dice dice, List<String> formats) {
    this.dice = dice;
    this.formats = formats;
  }

  String newName() {
    return dice.pick("c", "c", "Col_") + names++;
  }

  DataType any(int depth) {
    if (depth == 0 || formats.contains("csv") || !dice.oneIn(3)) {
      return scalar();
    }
    switch (dice.below(7)) {
      case 0:
      case 1:
        return DataTypes.ARRAY(any(depth - 1));
      case 2:
      case 3:
        return DataTypes.MAP(dice.oneIn(3) ? DataTypes.STRING() : key(), any(depth - 1));
      case 4:
        boolean parquetOnly = formats.stream().allMatch("parquet"::equals);
        return parquetOnly ? dice.pick(DataTypes.VARIANT(), DataTypes.MULTISET(key())) : scalar();
      default:
        return row(depth - 1);
    }
  }

  RowType row(int depth) {
    List<DataField> fields = new ArrayList<>();
    for (int count = dice.between(1, 3); count > 0; count--) {
      String name = newName();
      fields.add(new DataField(names, name, any(depth)));
    }
    return new RowType(fields);
  }

  DataType number() {
    int precision = dice.pick(2, 9, 10, 18, 19, 38);
    return dice.pick(
        DataTypes.TINYINT(),
        DataTypes.SMALLINT(),
        DataTypes.INT(),
        DataTypes.BIGINT(),
        DataTypes.FLOAT(),
        DataTypes.DOUBLE(),
        DataTypes.DECIMAL(precision, dice.below(precision + 1)),
        DataTypes.DECIMAL(precision, 2));
  }

  DataType scalar() {
    int precision = dice.below(formats.contains("avro") ? 7 : 10);
    return dice.pick(
        number(),
        number(),
        number(),
        DataTypes.INT(),
        DataTypes.STRING(),
        DataTypes.STRING(),
        dice.pick(DataTypes.CHAR(dice.between(1, 20)), DataTypes.VARCHAR(dice.between(1, 20))),
        dice.pick(
            DataTypes.BOOLEAN(), DataTypes.BYTES(), DataTypes.BINARY(4), DataTypes.VARBINARY(9)),
        dice.pick(DataTypes.DATE(), DataTypes.TIME(dice.pick(0, 3))),
        dice.pick(
            DataTypes.TIMESTAMP(precision), DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(precision)));
  }

  /** A type to sort by. Before 2.0, Java's comparison of NaN is not an order, and it loses keys. */
  DataType key() {
    DataType type =
        dice.oneIn(3)
            ? dice.pick(DataTypes.INT(), DataTypes.BIGINT(), DataTypes.STRING())
            : scalar();
    return type.is(DataTypeFamily.APPROXIMATE_NUMERIC) && !Release.FROM_2_0 ? key() : type;
  }
}
