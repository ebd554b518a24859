package dev.paimonscan.table.internal.descriptor;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.compat.Release;
import dev.paimonscan.table.internal.builder.Query;
import dev.paimonscan.table.internal.builder.TableParts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.JsonSerdeUtil;

/** Writes the descriptor of a query. It asks neither a catalog nor storage. */
public final class DescriptorJson {
  /** By their ids, since a table may have columns of their names. */
  private static final int FILE_NUMBER = Integer.MAX_VALUE - 200;

  private static final int ROW_INDEX = Integer.MAX_VALUE - 100;

  private final List<Object> columns;
  private final Map<String, Object> json = new LinkedHashMap<>();

  /** Why rows that fail the filter may be returned, or {@code null} if none are. */
  public final String inexactBecause;

  /**
   * The filter is exact if that is asked for and possible, or if the query's other parts depend on
   * it.
   */
  public DescriptorJson(TableParts parts, Query query, RowType readType, boolean wantsExact) {
    if (query.unknownCall != null) {
      throw new Unsupported("the effect of ReadBuilder." + query.unknownCall + " is unknown");
    }
    json.put("version", 1);
    json.put("paimonVersion", Release.host().number);
    json.put("timeZone", TimeZone.getDefault().toZoneId().getId());
    json.put("location", parts.own.location().toString());
    putBranches(parts);
    if (parts.systemTable != null) {
      json.put("systemTable", parts.systemTable);
    }
    columns = ColumnsJson.select(readType, readable(parts));
    json.put("columns", columns);

    String inexact = null;
    boolean translated = true;
    if (query.filter != null) {
      // Paimon itself tests the rows of metadata tables and masked columns.
      boolean exact = wantsExact || parts.isMetadata() || parts.needsAuthorization();
      boolean countsRows = query.limit() != null || query.topN != null;
      FilterJson filter =
          new FilterJson(
              exact || countsRows ? query.filter : TupleLists.weakened(query.filter),
              parts.table.rowType());
      inexact =
          filter.gap() != null
              ? "the filter has " + filter.gap()
              : exact ? null : "the filter is a hint";
      translated = filter.gap() == null;
      json.put("filter", filter.json);
      json.put("filterMode", inexact == null ? "exact" : "hint");
    }
    inexactBecause = inexact;
    // A limit counts rows that pass the whole filter.
    if (query.limit() != null && translated) {
      json.put("limit", query.limit());
    }
    if (query.topN != null && translated) {
      json.compute("topN", (key, none) -> TopNJson.of(query.topN, parts.table.rowType()));
    }
  }

  /** Asks for the BLOBs of the columns with these ids as descriptors. */
  public void putBlobDescriptors(List<Integer> ids) {
    if (!ids.isEmpty()) {
      json.put("blobDescriptors", ids);
    }
  }

  /** The JSON, with the given {@code output} unless that is empty. */
  public String text(Map<String, Object> output) {
    return text(output, false);
  }

  /** With places, each row's file number and its position there follow the read type's columns. */
  public String text(Map<String, Object> output, boolean withPlaces) {
    Map<String, Object> whole = new LinkedHashMap<>(json);
    if (withPlaces) {
      List<Object> all = new ArrayList<>(columns);
      Collections.addAll(all, FILE_NUMBER, ROW_INDEX);
      whole.put("columns", all);
    }
    if (!output.isEmpty()) {
      whole.put("output", output);
    }
    return JsonSerdeUtil.toFlatJson(whole);
  }

  private void putBranches(TableParts parts) {
    if (parts.isMetadata() || parts.branches.size() == 1) {
      json.putAll(branch(parts.own));
      return;
    }
    FileStoreTable first = parts.branches.get(0);
    if (!first.rowType().getFieldNames().equals(parts.own.rowType().getFieldNames())) {
      throw new Unsupported("the primary branch has other column names than the table");
    }
    json.putAll(branch(first));
    // Paimon reads all the splits of a chain with its last branch, that of the deltas.
    json.put("fallback", branch(parts.branches.get(parts.branches.size() - 1)));
  }

  private static Map<String, Object> branch(FileStoreTable table) {
    TableSchema schema = table.schema();
    Map<String, Object> branch = new LinkedHashMap<>();
    branch.put("branch", table.coreOptions().branch());
    branch.put("schema", schema.copy(PublicOptions.of(schema.options())));
    return branch;
  }

  /** The table's columns, and those that row tracking adds on request. */
  private static RowType readable(TableParts parts) {
    if (parts.systemTable != null || !parts.own.coreOptions().rowTrackingEnabled()) {
      return parts.table.rowType();
    }
    List<DataField> fields = new ArrayList<>(parts.table.rowType().getFields());
    fields.add(SpecialFields.ROW_ID);
    fields.add(SpecialFields.SEQUENCE_NUMBER);
    return new RowType(fields);
  }
}
