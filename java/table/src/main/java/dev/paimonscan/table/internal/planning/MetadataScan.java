package dev.paimonscan.table.internal.planning;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.compat.ReadInternals;
import dev.paimonscan.compat.Release;
import dev.paimonscan.compat.SplitLayouts;
import dev.paimonscan.table.MetadataSplit;
import dev.paimonscan.table.internal.builder.BranchView;
import dev.paimonscan.table.internal.builder.Generation;
import dev.paimonscan.table.internal.builder.Query;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.descriptor.StoredSchemas;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.InnerTableScan;
import org.apache.paimon.table.source.ReadOnceTableScan;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.snapshot.TimeTravelUtil;
import org.apache.paimon.utils.JsonSerdeUtil;
import org.apache.paimon.utils.SerializationUtils;

/**
 * Plans a metadata table. Paimon resolves "latest" and asks the catalog when a worker opens its
 * reader; here all of that happens now, and goes into a {@link MetadataSplit}. Calls that a
 * decorator guards in Paimon go through the decorators.
 */
public final class MetadataScan extends ReadOnceTableScan {
  private final TableParts parts;
  private final Query query;
  private final Map<String, Object> json = new LinkedHashMap<>();

  /** For each split, the keys in which it differs. */
  private List<Map<String, Object>> shares = Collections.singletonList(Collections.emptyMap());

  public MetadataScan(TableParts parts, Query query) {
    this.parts = parts;
    this.query = query;
  }

  /** The descriptor's filter selects the rows. */
  @Override
  public InnerTableScan withFilter(Predicate predicate) {
    return this;
  }

  @Override
  protected Plan innerPlan() {
    json.put("version", 1);
    try {
      describe();
    } catch (Unsupported | LinkageError unknown) {
      // Reading refuses Paimon's own splits, or falls back.
      return stockPlan();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // After the snapshots, so that it is at least the schema of each.
    TableSchema stored = StoredSchemas.latest(parts.own);
    json.put("schemaId", (stored == null ? parts.own.schema() : stored).id());
    if (stored != null) {
      json.put("schemaTime", stored.timeMillis());
    }
    Generation.check(parts);
    List<Split> splits = new ArrayList<>();
    for (Map<String, Object> share : shares) {
      json.putAll(share);
      splits.add(new MetadataSplit(JsonSerdeUtil.toFlatJson(json), shares.size() == 1));
    }
    return () -> splits;
  }

  private Plan stockPlan() {
    return query.replay(parts.table, query.filter, false).newScan().plan();
  }

  private void describe() throws IOException {
    switch (parts.systemTable) {
      case "schemas":
      case "options":
      case "aggregation_fields":
        putLatest(parts.own);
        break;
      case "snapshots":
        putLatest(parts.decorated);
        break;
      case "tags":
        json.put("tags", parts.own.tagManager().allTagNames());
        putLatest(parts.own);
        break;
      case "branches":
        json.put("branches", parts.own.branchManager().branches());
        putLatest(parts.own);
        break;
      case "consumers":
        json.put("consumers", parts.own.consumerManager().consumers());
        putLatest(parts.own);
        break;
      case "manifests":
      case "table_indexes":
        putSnapshot(parts.decorated);
        break;
      case "statistics":
      case "buckets":
        parts.decorated.newSnapshotReader();
        putSnapshot(parts.own);
        break;
      case "partitions":
        describePartitions();
        break;
      case "files":
      case "file_key_ranges":
      case "file_indexes":
        parts.decorated.newScan();
        putScans(parts.needsAuthorization() ? authorizeFiles() : parts.branches);
        break;
      default:
        throw new Unsupported("the system table $" + parts.systemTable + " is unknown");
    }
  }

  private void putLatest(FileStoreTable table) {
    json.put("latest", BranchView.toJson(table.snapshotManager().latestSnapshot()));
  }

  private void putSnapshot(FileStoreTable table) {
    Snapshot chosen = TimeTravelUtil.tryTravelToSnapshot(table).orElse(null);
    Snapshot latest = table.snapshotManager().latestSnapshot();
    BranchView.checkPublished(table, chosen, latest);
    json.put("latest", BranchView.toJson(latest));
    json.put("snapshot", BranchView.toJson(chosen == null ? latest : chosen));
  }

  private void putScans(List<FileStoreTable> branches) {
    List<Object> scans = new ArrayList<>();
    Snapshot chosen = TimeTravelUtil.tryTravelToSnapshot(parts.own).orElse(null);
    BranchView own = new BranchView(parts.own);
    for (FileStoreTable branch : branches) {
      scans.add((branch == parts.own ? own : new BranchView(branch)).toJson());
    }
    json.put("scans", scans);
    json.put("latest", BranchView.toJson(own.latest));
    json.put("snapshot", BranchView.toJson(chosen == null ? own.latest : chosen));
  }

  private void describePartitions() {
    // A catalog lists only today's partitions, which is no answer to a range or to time travel.
    boolean today = BranchView.readsLatest(parts.own);
    List<Object> listed =
        today && !Release.hostIsBefore(Release.V1_4) ? CatalogPartitions.list(parts.own) : null;
    if (listed != null) {
      json.put("catalogPartitions", listed);
      putSnapshot(parts.own);
      return;
    }
    InnerTableScan scan = parts.decorated.newScan().withLevelFilter(level -> true);
    putScans(parts.branches);
    if (parts.needsAuthorization()) {
      // This is where Paimon asks for authorization, whose row filter can hide partitions.
      shareOut(new ArrayList<>(scan.listPartitions()));
    }
  }

  /** A split for each branch, since a partition that one branch hides comes from the next. */
  private void shareOut(List<BinaryRow> shown) {
    List<?> scans = (List<?>) json.get("scans");
    shares = new ArrayList<>();
    for (int i = 0; i < scans.size() && !shown.isEmpty(); i++) {
      List<BinaryRow> served = new ArrayList<>(shown);
      if (i + 1 < scans.size()) {
        InnerTableScan scan = parts.branches.get(i).newScan().withLevelFilter(level -> true);
        served.retainAll(new HashSet<>(scan.listPartitions()));
      }
      shown.removeAll(new HashSet<>(served));
      Map<String, Object> share = new LinkedHashMap<>();
      share.put("scans", scans.subList(i, i + 1));
      share.put("partitions", toJson(served));
      shares.add(share);
    }
  }

  /**
   * Plans the files as Paimon's workers would, which authorizes each branch that contributes, and
   * returns those.
   */
  private List<FileStoreTable> authorizeFiles() {
    List<BinaryRow> partitions = new ArrayList<>();
    boolean fallbackContributes = false;
    for (Split stock : stockPlan().splits()) {
      for (Split split :
          ReadInternals.SPLITS_OF_FILES_SPLIT.<List<Split>>call(stock, parts.decorated)) {
        if (!(split instanceof DataSplit)) {
          throw new UnsupportedOperationException(
              "$" + parts.systemTable + " cannot be read under row filters or column masks");
        }
        partitions.add(((DataSplit) split).partition());
        fallbackContributes |= SplitLayouts.isOfSecondBranch(split);
      }
    }
    json.put("partitions", toJson(partitions));
    return fallbackContributes ? parts.branches : parts.branches.subList(0, 1);
  }

  private static List<String> toJson(List<BinaryRow> partitions) {
    return partitions.stream().distinct().map(MetadataScan::toJson).collect(Collectors.toList());
  }

  static String toJson(BinaryRow partition) {
    return Base64.getEncoder().encodeToString(SerializationUtils.serializeBinaryRow(partition));
  }
}
