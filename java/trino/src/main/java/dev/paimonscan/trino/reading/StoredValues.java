package dev.paimonscan.trino.reading;

import dev.paimonscan.trino.Failure;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceUtf8;
import io.trino.spi.TrinoException;
import io.trino.spi.type.CharType;
import io.trino.spi.type.Chars;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Type;

/**
 * The rules, common to both readers, for values that Paimon stores and Trino's types do not allow.
 */
final class StoredValues {
  private StoredValues() {}

  /** How many of a string's bytes Trino holds. It keeps a CHAR without trailing spaces. */
  static int length(Type type, Slice bytes, int start, int stored) {
    if (!(type instanceof CharType padded)) {
      return stored;
    }
    int length = Chars.byteCountWithoutTrailingSpace(bytes, start, stored);
    if (length > padded.getLength()
        && SliceUtf8.countCodePoints(bytes, start, length) > padded.getLength()) {
      throw new TrinoException(
          Failure.PAIMON_BAD_DATA,
          "A stored value is longer than its type, "
              + type
              + ". Change the column's type to STRING in Paimon");
    }
    return length;
  }

  /**
   * A sum in an aggregation table can outgrow its column, and Trino's arithmetic relies on the
   * precision.
   */
  static long fitting(DecimalType type, long unscaled) {
    if (Decimals.overflows(unscaled, type.getPrecision())) {
      throw tooManyDigits(type);
    }
    return unscaled;
  }

  static Int128 fitting(DecimalType type, Int128 unscaled) {
    if (Decimals.overflows(unscaled, type.getPrecision())) {
      throw tooManyDigits(type);
    }
    return unscaled;
  }

  private static TrinoException tooManyDigits(DecimalType type) {
    return new TrinoException(
        Failure.PAIMON_BAD_DATA,
        "A stored value has more digits than its type, "
            + type
            + ". Raise the column's precision in Paimon");
  }

  static TrinoException nullKey() {
    return new TrinoException(
        Failure.PAIMON_BAD_DATA, "A stored map has a NULL key, which Trino's maps cannot hold");
  }
}
