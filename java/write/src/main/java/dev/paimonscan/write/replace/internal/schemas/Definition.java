package dev.paimonscan.write.replace.internal.schemas;

import dev.paimonscan.compat.OwnOptions;
import dev.paimonscan.write.internal.SafeWrites;
import dev.paimonscan.write.replace.internal.files.Json;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.snapshots.RunningJobs;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaValidation;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.ReassignFieldId;

/** Turns the definition that a user states into the schema that succeeds a table's latest. */
public final class Definition {
  private static final String DEFAULT_PREFIX = "table-default.";

  /** Each of these names one snapshot to read. */
  static final List<String> TRAVEL =
      Arrays.asList(
          "scan.snapshot-id",
          "scan.tag-name",
          "scan.version",
          "scan.watermark",
          "scan.timestamp",
          "scan.timestamp-millis");

  /** These too make readers look at something else than the latest snapshot. */
  private static final List<String> OTHER_REDIRECTS =
      Arrays.asList(
          "branch",
          "scan.creation-time-millis",
          "scan.file-creation-time-millis",
          "incremental-between",
          "incremental-between-timestamp",
          "incremental-to-auto-tag",
          "scan.fallback-snapshot-branch",
          "scan.fallback-delta-branch");

  private Definition() {}

  /** The validated schema. It has the id of {@code old} until {@link #withId} gives it its own. */
  public static TableSchema succeeding(
      FileStoreTable table, TableSchema old, Schema stated, Map<String, String> catalogOptions) {
    Map<String, String> options = withDefaults(stated, catalogOptions);
    options.remove(RunningJobs.IGNORE);
    refuseRedirects(options, "the new definition");
    if (!options.getOrDefault("type", "table").trim().equalsIgnoreCase("table")) {
      throw new UnsupportedOperationException(
          "the new definition is of type '" + options.get("type") + "', not a Paimon data table");
    }
    String path = options.get("path");
    if (path != null && !isSamePlace(new Path(path).toUri(), table.location().toUri())) {
      throw new UnsupportedOperationException(
          "the table is at " + table.location() + " and cannot move to " + path);
    }
    options.compute("path", (key, ignored) -> old.options().get(key));
    options.compute("owner", (key, replacing) -> old.options().getOrDefault(key, replacing));
    Schema schema = PaimonLine.asCreated(with(stated, options));

    AtomicInteger highestId = new AtomicInteger(old.highestFieldId());
    List<DataField> fields = new ArrayList<>();
    for (DataField field : schema.fields()) {
      fields.add(numbered(field, old, highestId));
    }
    TableSchema next =
        new TableSchema(
            old.id(),
            fields,
            highestId.get(),
            schema.partitionKeys(),
            schema.primaryKeys(),
            schema.options(),
            schema.comment());
    SchemaValidation.validateTableSchema(next);
    SchemaValidation.validateFallbackBranch(PaimonLine.schemas(table), next);
    return next;
  }

  /** With the options that our catalogs add to a new table. */
  public static Schema completed(Catalog catalog, Schema stated) {
    // A create at the path of a table adopts that table, and so adds nothing.
    Map<String, String> pathless = new HashMap<>(stated.options());
    pathless.remove("path");
    Map<String, String> options =
        new HashMap<>(SafeWrites.forCreate(catalog, with(stated, pathless)).options());
    options.putAll(stated.options());
    return with(stated, options);
  }

  private static Schema with(Schema schema, Map<String, String> options) {
    return new Schema(
        schema.fields(), schema.partitionKeys(), schema.primaryKeys(), options, schema.comment());
  }

  /** The stated options, and the catalog's defaults for the rest. */
  public static Map<String, String> withDefaults(
      Schema stated, Map<String, String> catalogOptions) {
    Map<String, String> options = new HashMap<>(stated.options());
    catalogOptions.forEach(
        (key, value) -> {
          if (key.startsWith(DEFAULT_PREFIX)) {
            options.putIfAbsent(key.substring(DEFAULT_PREFIX.length()), value);
          }
        });
    return options;
  }

  static boolean isRedirect(String key) {
    return TRAVEL.contains(key) || OTHER_REDIRECTS.contains(key);
  }

  public static void refuseRedirects(Map<String, String> options, String whose) {
    for (String key : options.keySet()) {
      if (isRedirect(key)
          || key.startsWith(OwnOptions.REPLACE_PREFIX) && !key.equals(RunningJobs.IGNORE)) {
        throw new UnsupportedOperationException(whose + " stores the option " + key);
      }
    }
  }

  public static TableSchema withId(TableSchema schema, long id) {
    ObjectNode json = Json.object(schema.toString());
    json.put("id", id).put("timeMillis", System.currentTimeMillis());
    return TableSchema.fromJson(json.toString());
  }

  /**
   * An id is kept only with its name and type, so that a stale reader gets null and not garbage.
   */
  private static DataField numbered(DataField field, TableSchema old, AtomicInteger highestId) {
    DataType type = field.type();
    for (DataField before : old.fields()) {
      if (before.name().equals(field.name())
          && before.type().copy(true).asSQLString().equals(type.copy(true).asSQLString())) {
        return PaimonLine.field(field, before.id(), before.type().copy(type.isNullable()));
      }
    }
    int id = highestId.incrementAndGet();
    return PaimonLine.field(field, id, ReassignFieldId.reassign(type, highestId));
  }

  private static boolean isSamePlace(URI stated, URI location) {
    boolean qualified = stated.getScheme() != null && location.getScheme() != null;
    return stated.getPath().equals(location.getPath())
        && (!qualified
            || stated.getScheme().equals(location.getScheme())
                && Objects.equals(stated.getAuthority(), location.getAuthority()));
  }
}
