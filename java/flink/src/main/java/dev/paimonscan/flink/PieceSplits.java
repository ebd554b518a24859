package dev.paimonscan.flink;

import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.internal.engines.ReadCheck;
import dev.paimonscan.table.internal.pieces.Pieces;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.util.InstantiationUtil;
import org.apache.paimon.flink.source.FileStoreSourceSplit;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;

/**
 * Cuts the splits of a job in batch mode. Such a job has no savepoints, so no piece outlives it.
 */
final class PieceSplits implements Serializable {
  private static final long serialVersionUID = 1L;

  private final FileStoreTable table;
  private final RowType readType;
  private final Predicate filter;

  PieceSplits(FileStoreTable table, RowType readType, Predicate filter) {
    this.table = table;
    this.readType = readType;
    this.filter = filter;
  }

  Collection<FileStoreSourceSplit> cut(Collection<FileStoreSourceSplit> planned, int parallelism) {
    if (ReadCheck.whyNotNative(table).isPresent()) {
      return planned;
    }
    ReadBuilder builder = NativeReadBuilder.of(table).withReadType(readType).withFilter(filter);
    List<Split> all =
        planned.stream().map(FileStoreSourceSplit::split).collect(Collectors.toList());
    Pieces pieces = new Pieces(builder, all, parallelism);
    List<FileStoreSourceSplit> cut = new ArrayList<>();
    for (FileStoreSourceSplit split : planned) {
      for (Split piece : pieces.of(split.split())) {
        cut.add(new FileStoreSourceSplit(split.splitId() + "-" + cut.size(), piece));
      }
    }
    return cut;
  }

  static boolean isPiece(FileStoreSourceSplit split) {
    return Pieces.whole(split.split()) != split.split();
  }

  /** Paimon's serializer looks for classes in its own loader, which need not see ours. */
  static byte[] serialize(FileStoreSourceSplit piece) throws IOException {
    return InstantiationUtil.serializeObject(
        new Object[] {piece.splitId(), piece.split(), piece.recordsToSkip()});
  }

  static FileStoreSourceSplit deserialize(byte[] bytes) throws IOException {
    try {
      Object[] parts = InstantiationUtil.deserializeObject(bytes, Pieces.class.getClassLoader());
      return new FileStoreSourceSplit((String) parts[0], (Split) parts[1], (Long) parts[2]);
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }
}
