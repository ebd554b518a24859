package dev.paimonscan.table.internal.pieces;

import dev.paimonscan.compat.Release;
import dev.paimonscan.compat.SplitLayouts;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.pieces.Piece.Place;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.paimon.codegen.CodeGenUtils;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;

/** Cuts a split into pieces of about equal size, by its files' metadata alone. */
final class Cutter {
  private static final int MOST_PIECES = 4096;

  private final FileStoreTable table;
  private final RowType keys;
  private final boolean isPlain;

  Cutter(TableParts parts) {
    table = parts.own;
    keys = table.schema().logicalTrimmedPrimaryKeysType();
    isPlain =
        (parts.systemTable == null || parts.systemTable.matches("ro|row_tracking"))
            && parts.branches.size() == 1
            && !table.coreOptions().dataEvolutionEnabled()
            && !Boolean.parseBoolean(table.options().get("pk-clustering-override"));
  }

  /** At most {@code count} pieces in order, or the split itself. */
  List<Split> cut(Split whole, long count) {
    List<Split> uncut = Collections.singletonList(whole);
    DataSplit split = SplitLayouts.plainData(whole).orElse(null);
    if (split == null) {
      return uncut;
    }
    List<DataFileMeta> files = split.dataFiles();
    if (count < 2
        || !isPlain
        || !SplitLayouts.isOfOneSnapshot(split)
        || split.bucket() < 0
        || !files.stream().allMatch(file -> file.fileName().matches(".*\\.(parquet|orc)"))) {
      return uncut;
    }
    boolean isRaw =
        split.rawConvertible()
            && files.stream().allMatch(file -> file.deleteRowCount().isPresent());
    boolean isByKeys = keys.getFieldCount() > 0 && !isRaw;
    // Should a piece fall back, Paimon's reader would show only the masked keys.
    boolean hidesKeys =
        !Collections.disjoint(SplitLayouts.maskedColumns(whole), keys.getFieldNames());
    if (isByKeys && (hidesKeys || !hasOneOrder())) {
      return uncut;
    }
    // Older readers miscount positions under a row filter.
    if (!isByKeys && whole != split && Release.hostIsBefore(Release.V2_0)) {
      return uncut;
    }
    List<Place> ends = new ArrayList<>(Collections.singletonList(null));
    ends.addAll(
        cuts(files, isByKeys ? byKeys(files) : byRows(files), (int) Math.min(count, MOST_PIECES)));
    ends.add(null);
    int among = ends.size() - 1;
    return among == 1
        ? uncut
        : IntStream.range(0, among)
            .mapToObj(i -> new Piece(whole, isByKeys, ends.get(i), ends.get(i + 1), among))
            .collect(Collectors.toList());
  }

  /** Filters, merges and Paimon's releases do not all order the other types alike. */
  private boolean hasOneOrder() {
    return keys.getFieldTypes().stream()
        .allMatch(
            type ->
                type.is(DataTypeRoot.BOOLEAN)
                    || type.isAnyOf(
                        DataTypeFamily.EXACT_NUMERIC,
                        DataTypeFamily.CHARACTER_STRING,
                        DataTypeFamily.DATETIME));
  }

  /** A file in which cuts are made. */
  private static final class Anchor {
    final int file;

    /** Its own, and its share of those of the files that overlap it. */
    double bytes;

    Anchor(int file, double bytes) {
      this.file = file;
      this.bytes = bytes;
    }
  }

  private static Collection<Anchor> byRows(List<DataFileMeta> files) {
    return withRows(files).stream()
        .map(file -> new Anchor(file, files.get(file).fileSize()))
        .collect(Collectors.toList());
  }

  /** The largest files that share no key, in key order. */
  private Collection<Anchor> byKeys(List<DataFileMeta> files) {
    Comparator<InternalRow> order = CodeGenUtils.newRecordComparator(keys.getFieldTypes());
    List<Integer> bySize = withRows(files);
    bySize.sort(Comparator.comparingLong(file -> -files.get(file).fileSize()));
    if (bySize.stream()
        .map(files::get)
        .anyMatch(
            file ->
                file.minKey().getFieldCount() != keys.getFieldCount()
                    || order.compare(file.minKey(), file.maxKey()) > 0)) {
      return Collections.emptyList();
    }
    TreeMap<InternalRow, Anchor> byLastKey = new TreeMap<>(order);
    for (int file : bySize) {
      if (overlapped(files.get(file), files, byLastKey).isEmpty()) {
        byLastKey.put(files.get(file).maxKey(), new Anchor(file, 0));
      }
    }
    for (int file : bySize) {
      List<Anchor> under = overlapped(files.get(file), files, byLastKey);
      double all = under.stream().mapToLong(anchor -> files.get(anchor.file).fileSize()).sum();
      double share = files.get(file).fileSize() / Math.max(all, 1);
      under.forEach(anchor -> anchor.bytes += share * files.get(anchor.file).fileSize());
    }
    return byLastKey.values();
  }

  private static List<Anchor> overlapped(
      DataFileMeta file, List<DataFileMeta> files, TreeMap<InternalRow, Anchor> byLastKey) {
    List<Anchor> under = new ArrayList<>();
    for (Anchor anchor : byLastKey.tailMap(file.minKey(), true).values()) {
      if (byLastKey.comparator().compare(files.get(anchor.file).minKey(), file.maxKey()) > 0) {
        break;
      }
      under.add(anchor);
    }
    return under;
  }

  private static List<Integer> withRows(List<DataFileMeta> files) {
    return IntStream.range(0, files.size())
        .filter(file -> files.get(file).rowCount() > 0)
        .boxed()
        .collect(Collectors.toList());
  }

  private static Set<Place> cuts(List<DataFileMeta> files, Collection<Anchor> anchors, int count) {
    double step = anchors.stream().mapToDouble(anchor -> anchor.bytes).sum() / count;
    Set<Place> cuts = new LinkedHashSet<>();
    double before = 0;
    int cut = 1;
    for (Anchor anchor : anchors) {
      long rows = files.get(anchor.file).rowCount();
      for (; cut < count && cut * step < before + anchor.bytes; cut++) {
        long row = (long) ((cut * step - before) / anchor.bytes * rows);
        cuts.add(new Place(anchor.file, Math.min(row, rows - 1)));
      }
      before += anchor.bytes;
    }
    return cuts;
  }
}
