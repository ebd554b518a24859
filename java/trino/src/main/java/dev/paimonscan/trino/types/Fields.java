package dev.paimonscan.trino.types;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;

/** Finds columns and their nested fields in a Paimon row type. */
public final class Fields {
  private Fields() {}

  public static DataType typeOf(RowType row, List<String> path) {
    DataType type = row;
    for (String name : path) {
      type = ((RowType) type).getField(name).type();
    }
    return type;
  }

  /** The index of each step of the path. */
  public static int[] positionsOf(RowType row, List<String> path) {
    return IntStream.range(0, path.size())
        .map(step -> ((RowType) typeOf(row, path.subList(0, step))).getFieldIndex(path.get(step)))
        .toArray();
  }

  /** Keeps only what the paths lead to, in the row's own order. */
  public static RowType prune(RowType row, List<List<String>> paths) {
    List<DataField> kept = new ArrayList<>();
    for (DataField field : row.getFields()) {
      List<List<String>> rests =
          paths.stream()
              .filter(path -> path.getFirst().equals(field.name()))
              .map(path -> path.subList(1, path.size()))
              .toList();
      if (rests.stream().anyMatch(List::isEmpty)) {
        kept.add(field);
      } else if (!rests.isEmpty()) {
        kept.add(field.newType(prune((RowType) field.type(), rests)));
      }
    }
    return row.copy(kept);
  }
}
