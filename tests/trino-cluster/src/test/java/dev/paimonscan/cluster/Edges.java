package dev.paimonscan.cluster;

import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;

/** A column with values and SQL literals at which two engines' comparisons tend to part. */
record Edges(String name, String type, List<Object> values, List<String> literals) {
  private static final List<Object> TIMES =
      List.of(
          Timestamp.fromEpochMillis(-2001, 999_999),
          Timestamp.fromEpochMillis(0),
          Timestamp.fromEpochMillis(0, 1),
          Timestamp.fromEpochMillis(1, 1500),
          Timestamp.fromEpochMillis(999),
          Timestamp.fromEpochMillis(1000));
  private static final List<String> TIME_TEXTS =
      List.of(
          "1969-12-31 23:59:57",
          "1969-12-31 23:59:57.999",
          "1970-01-01 00:00:00",
          "1970-01-01 00:00:00.000000001",
          "1970-01-01 00:00:00.001",
          "1970-01-01 00:00:00.001001",
          "1970-01-01 00:00:01");

  static final List<Edges> ALL =
      List.of(
          new Edges("flag", "BOOLEAN", List.of(true, false), List.of("true", "false")),
          new Edges(
              "tiny",
              "TINYINT",
              List.of((byte) -128, (byte) 0, (byte) 127),
              List.of("-128", "0", "127", "128", "0.5")),
          new Edges(
              "wide",
              "DECIMAL(25, 1)",
              List.of(wide("-1e23"), wide("0"), wide("0.1")),
              List.of("0", "0.05", "0.1", "-100000000000000000000000.0")),
          new Edges(
              "dbl",
              "DOUBLE",
              List.of(Double.NaN, -0.0, 0.0, 1.5, Double.NEGATIVE_INFINITY),
              List.of("nan()", "0e0", "-0e0", "1.5e0", "-infinity()")),
          new Edges(
              "flt",
              "FLOAT",
              List.of(Float.NaN, -0.0f, 0.0f, 1.5f),
              List.of("REAL 'NaN'", "REAL '0'", "REAL '-0'", "REAL '1.5'")),
          new Edges(
              "padded",
              "CHAR(3)",
              List.of("", "a", "a ", "a\t", "ab", "é"),
              List.of("''", "'a'", "'a  '", "CHAR 'a'", "'ab'", "'é'")),
          new Edges(
              "text",
              "STRING",
              List.of("", "a", "a ", "\uFFFD", "😀", "a".repeat(40)),
              List.of("''", "'a'", "'a '", "'\uFFFD'", "'😀'", "'" + "a".repeat(40) + "'")),
          new Edges(
              "clock",
              "TIME",
              List.of(0, 1, 86_399_999),
              List.of("TIME '00:00:00'", "TIME '00:00:00.0005'", "TIME '23:59:59.999'")),
          times("seconds", "TIMESTAMP(0)", ""),
          times("micros", "TIMESTAMP(6)", ""),
          times("nanos", "TIMESTAMP(9)", ""),
          times("zoned", "TIMESTAMP(3) WITH LOCAL TIME ZONE", " UTC"),
          times("fine", "TIMESTAMP(6) WITH LOCAL TIME ZONE", " +00:00"));

  private static Decimal wide(String number) {
    return Decimal.fromBigDecimal(new BigDecimal(number), 25, 1);
  }

  private static Edges times(String name, String type, String zone) {
    return new Edges(
        name,
        type,
        TIMES,
        TIME_TEXTS.stream().map(text -> "TIMESTAMP '" + text + zone + "'").toList());
  }

  Object value(Random dice) {
    return dice.nextInt(6) == 0 ? null : values.get(dice.nextInt(values.size()));
  }

  String literal(Random dice) {
    return literals.get(dice.nextInt(literals.size()));
  }

  String test(Random dice) {
    // Trino's own IN compares the bits of a REAL, so it is no reference there.
    String list = type.equals("FLOAT") ? "= %s" : "IN (%s, %s)";
    List<String> tests =
        List.of(
            "= %s",
            "<> %s",
            "< %s",
            "<= %s",
            "> %s",
            ">= %s",
            list,
            "BETWEEN %s AND %s",
            "IS DISTINCT FROM %s",
            "IS NULL");
    String test =
        name + " " + tests.get(dice.nextInt(tests.size())).formatted(literal(dice), literal(dice));
    return dice.nextInt(4) == 0 ? "NOT (" + test + ")" : test;
  }
}
