package dev.paimonscan.table.internal.planning;

import dev.paimonscan.compat.Release;
import dev.paimonscan.table.internal.builder.TableParts;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;

/**
 * Tells which splits the capability check need not see, because it would answer as for an earlier
 * one. Serializing the statistics of every file would cost more than planning did.
 */
public final class SplitKinds {
  private final Set<List<Object>> seen = new HashSet<>();

  /** Under data evolution, whether files can be read depends on how they overlap. */
  private final boolean allDiffer;

  public SplitKinds(TableParts parts) {
    allDiffer = parts.own.coreOptions().dataEvolutionEnabled();
  }

  /** Paths are left out, since the table's {@code FileIO} serves any that the library cannot. */
  public boolean isNew(Split split) {
    if (allDiffer || split.getClass() != DataSplit.class || mayHaveEarlierFiles()) {
      return true;
    }
    DataSplit data = (DataSplit) split;
    Set<List<Object>> files = new HashSet<>();
    data.dataFiles().forEach(file -> files.add(kindOf(file)));
    return seen.add(
        Arrays.asList(
            data.isStreaming(),
            data.rawConvertible(),
            Math.min(data.bucket(), 0),
            data.dataFiles().size() > 1,
            files));
  }

  /** These releases keep the files of a diff's earlier side in a plain split. */
  private static boolean mayHaveEarlierFiles() {
    return Release.hostIsBefore(Release.V1_4);
  }

  private static List<Object> kindOf(DataFileMeta file) {
    String name = file.fileName();
    return Arrays.asList(
        name.substring(name.indexOf('.') + 1),
        file.schemaId(),
        file.level() == 0,
        file.deleteRowCount().isPresent(),
        file.fileSource(),
        file.writeCols());
  }
}
