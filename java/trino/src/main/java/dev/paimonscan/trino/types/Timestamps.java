package dev.paimonscan.trino.types;

import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeRoot;

/**
 * Converts the values of one timestamp type. Trino holds a value as a long, and a fine one with an
 * int beside it. Some files hold more digits than their column's type; those are cut off.
 */
public final class Timestamps {
  private static final int NANOS_PER_MILLI = 1_000_000;

  private final boolean isZoned;
  private final int precision;

  /** The nanoseconds between two neighbouring values. */
  private final int step;

  public Timestamps(DataType type) {
    isZoned = type.is(DataTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    precision = DataTypeChecks.getPrecision(type);
    step = (int) Math.pow(10, 9 - precision);
  }

  public int precision() {
    return precision;
  }

  /** Whether a value has the int too. */
  public boolean isFine() {
    return precision
        > (isZoned
            ? TimestampWithTimeZoneType.MAX_SHORT_PRECISION
            : TimestampType.MAX_SHORT_PRECISION);
  }

  /** Whether the long is just the microseconds since 1970. */
  public boolean isMicros() {
    return !isZoned && precision == 6;
  }

  public long longPart(long millis, int nanosOfMilli) {
    long kept = precision < 3 ? millis - Math.floorMod(millis, step / NANOS_PER_MILLI) : millis;
    if (isZoned) {
      return DateTimeEncoding.packDateTimeWithZone(kept, TimeZoneKey.UTC_KEY);
    }
    return Math.addExact(
        Math.multiplyExact(kept, 1000), precision > 3 ? cut(nanosOfMilli) / 1000 : 0);
  }

  /** The picoseconds that the long lacks. */
  public int intPart(int nanosOfMilli) {
    return (isZoned ? cut(nanosOfMilli) : cut(nanosOfMilli) % 1000) * 1000;
  }

  /** The earliest stored value that Trino sees as {@code value}. */
  Timestamp startOf(Object value) {
    if (value instanceof LongTimestampWithTimeZone fine) {
      return Timestamp.fromEpochMillis(fine.getEpochMillis(), fine.getPicosOfMilli() / 1000);
    }
    if (value instanceof LongTimestamp fine) {
      return plus(Timestamp.fromMicros(fine.getEpochMicros()), fine.getPicosOfMicro() / 1000);
    }
    return isZoned
        ? Timestamp.fromEpochMillis(DateTimeEncoding.unpackMillisUtc((Long) value))
        : Timestamp.fromMicros((Long) value);
  }

  /** The earliest stored value that Trino sees as later than {@code value}. */
  Timestamp endOf(Object value) {
    return plus(startOf(value), step);
  }

  private static Timestamp plus(Timestamp start, int nanos) {
    int sum = start.getNanoOfMillisecond() + nanos;
    return Timestamp.fromEpochMillis(
        start.getMillisecond() + sum / NANOS_PER_MILLI, sum % NANOS_PER_MILLI);
  }

  private int cut(int nanos) {
    return nanos - nanos % step;
  }
}
