package dev.paimonscan.table.internal.engines;

import dev.paimonscan.compat.ReadInternals;
import dev.paimonscan.table.internal.planning.SoundBounds;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.partition.PartitionPredicate;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.stats.SimpleStatsEvolution;
import org.apache.paimon.stats.SimpleStatsEvolutions;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypeRoot;

/**
 * Paimon answers MIN and MAX from the manifests. For floats that is wrong if an ORC file has a NaN,
 * or if a Parquet file has no bounds because it has one.
 */
public final class FloatBounds {
  private FloatBounds() {}

  /** Whether the bounds of these columns may be taken. {@code partitions} may be {@code null}. */
  public static boolean areWhole(
      FileStoreTable table, PartitionPredicate partitions, List<String> columns) {
    int[] floats =
        columns.stream()
            .mapToInt(table.rowType()::getFieldIndex)
            .filter(i -> i >= 0)
            .filter(
                i -> table.rowType().getTypeAt(i).isAnyOf(DataTypeRoot.FLOAT, DataTypeRoot.DOUBLE))
            .toArray();
    if (floats.length == 0) {
      return true;
    }
    // Paimon takes no bounds of such a table anyway.
    if (!table.primaryKeys().isEmpty()) {
      return false;
    }
    SimpleStatsEvolutions evolutions =
        new SimpleStatsEvolutions(
            id -> ReadInternals.SCHEMA.<TableSchema>call(table.schemaManager(), id).fields(),
            table.schema().id());
    for (Split split :
        table.newReadBuilder().withPartitionFilter(partitions).newScan().plan().splits()) {
      if (!(split instanceof DataSplit)
          || SoundBounds.mayHoldOrc(split)
          || !((DataSplit) split)
              .dataFiles().stream().allMatch(file -> hasBounds(file, floats, evolutions))) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasBounds(
      DataFileMeta file, int[] columns, SimpleStatsEvolutions evolutions) {
    SimpleStatsEvolution.Result stats =
        evolutions
            .getOrCreate(file.schemaId())
            .evolution(file.valueStats(), file.rowCount(), file.valueStatsCols());
    return IntStream.of(columns)
        .allMatch(
            i ->
                !stats.minValues().isNullAt(i) && !stats.maxValues().isNullAt(i)
                    || !stats.nullCounts().isNullAt(i)
                        && stats.nullCounts().getLong(i) == file.rowCount());
  }
}
