package dev.paimonscan.trino.handles;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.type.Type;
import java.util.List;

/** A column, or a field that {@code path} reaches through ROWs. The names are in Paimon's case. */
public record Column(List<String> path, Type type) implements ColumnHandle {
  public Column {
    path = List.copyOf(path);
  }

  public String root() {
    return path.getFirst();
  }

  public boolean nested() {
    return path.size() > 1;
  }

  @Override
  public String toString() {
    return String.join(".", path);
  }
}
