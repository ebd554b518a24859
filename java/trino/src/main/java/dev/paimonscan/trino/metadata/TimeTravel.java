package dev.paimonscan.trino.metadata;

import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.paimonscan.trino.Failure;
import dev.paimonscan.trino.catalog.Tables;
import dev.paimonscan.trino.handles.TableVersion;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.PointerType;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DateType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.options.ConfigOption;
import org.apache.paimon.table.FileStoreTable;

/** {@code FOR VERSION AS OF} and {@code FOR TIMESTAMP AS OF}, as Paimon's options and names. */
final class TimeTravel {
  private TimeTravel() {}

  static TableVersion to(
      ConnectorTableVersion pointer, TableVersion today, Tables tables, ZoneId zone) {
    if (!(tables.under(today) instanceof FileStoreTable table)) {
      throw new TrinoException(NOT_SUPPORTED, today + " keeps no snapshots");
    }
    Type type = pointer.getVersionType();
    Object value = pointer.getVersion();
    if (pointer.getPointerType() == PointerType.TEMPORAL) {
      return with(today, CoreOptions.SCAN_TIMESTAMP_MILLIS, millis(type, value, zone));
    }
    if (List.of(BigintType.BIGINT, IntegerType.INTEGER, SmallintType.SMALLINT, TinyintType.TINYINT)
        .contains(type)) {
      return with(today, CoreOptions.SCAN_SNAPSHOT_ID, value);
    }
    if (!(type instanceof VarcharType)) {
      throw new TrinoException(
          INVALID_ARGUMENTS,
          "A version is a snapshot's id, or the name of a tag or a branch, and cannot be of type "
              + type);
    }
    String version = ((Slice) value).toStringUtf8();
    return Failure.PAIMON_CATALOG_ERROR.guard(
        "find the version '" + version + "' of " + today, () -> named(version, today, table));
  }

  /** The name is looked for in lists, so that it never becomes a path. */
  private static TableVersion named(String version, TableVersion today, FileStoreTable table) {
    if (table.tagManager().allTagNames().contains(version)) {
      return with(today, CoreOptions.SCAN_TAG_NAME, version);
    }
    if (version.equals(Identifier.DEFAULT_MAIN_BRANCH)
        || table.branchManager().branches().contains(version)) {
      Identifier name = today.identifier();
      Identifier branch =
          new Identifier(today.database(), name.getTableName(), version, name.getSystemTableName());
      return new TableVersion(today.database(), branch.getObjectName(), Map.of());
    }
    if (version.matches("(watermark-)?\\d+")) {
      return with(today, CoreOptions.SCAN_VERSION, version);
    }
    throw new TrinoException(INVALID_ARGUMENTS, today + " has no tag or branch '" + version + "'");
  }

  private static long millis(Type type, Object value, ZoneId zone) {
    if (type instanceof TimestampWithTimeZoneType) {
      return value instanceof LongTimestampWithTimeZone fine
          ? fine.getEpochMillis()
          : DateTimeEncoding.unpackMillisUtc((Long) value);
    }
    LocalDateTime local =
        type instanceof DateType
            ? LocalDate.ofEpochDay((Long) value).atStartOfDay()
            : Timestamp.fromMicros(
                    value instanceof LongTimestamp fine ? fine.getEpochMicros() : (Long) value)
                .toLocalDateTime();
    return local.atZone(zone).toInstant().toEpochMilli();
  }

  private static TableVersion with(TableVersion today, ConfigOption<?> option, Object value) {
    return new TableVersion(today.database(), today.name(), Map.of(option.key(), value.toString()));
  }
}
