package dev.paimonscan.table.internal.reading;

import dev.paimonscan.compat.SplitLayouts;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.pieces.Pieces;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.IncrementalSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.utils.LazyField;

/** The files of one scan's splits, by the numbers that the library gives them. */
public final class DataFiles {
  private final TableParts parts;

  /** Most readers never ask for a path, and making one costs as much as reading many rows. */
  private final List<LazyField<Path>> paths = new ArrayList<>();

  public DataFiles(TableParts parts, List<Split> splits) {
    this.parts = parts;
    for (Split wrapped : splits) {
      Split split = bare(wrapped);
      SplitLayouts.laterFiles(split)
          .forEach(file -> paths.add(new LazyField<>(() -> locate(split, file))));
    }
  }

  /** False if the split's rows are known to have no file and position, as merged ones have not. */
  static boolean mayPlaceRows(TableParts parts, Split wrapped) {
    Split split = bare(wrapped);
    return mayPlaceAllRows(parts)
        || split instanceof DataSplit
            && ((DataSplit) split).rawConvertible()
            && !((DataSplit) split).isStreaming();
  }

  static boolean mayPlaceAllRows(TableParts parts) {
    return !parts.isMetadata()
        && parts.branches.stream().anyMatch(branch -> branch.primaryKeys().isEmpty());
  }

  public int count() {
    return paths.size();
  }

  public synchronized Path path(int number) {
    return paths.get(number).get();
  }

  private static Split bare(Split split) {
    return SplitLayouts.bare(Pieces.whole(split));
  }

  private Path locate(Split split, DataFileMeta file) {
    return file.externalPath()
        .map(Path::new)
        .orElseGet(() -> new Path(folder(split), file.fileName()));
  }

  private Path folder(Split split) {
    if (split instanceof DataSplit) {
      return new Path(((DataSplit) split).bucketPath());
    }
    IncrementalSplit diff = (IncrementalSplit) split;
    return parts.own.store().pathFactory().bucketPath(diff.partition(), diff.bucket());
  }
}
