package dev.paimonscan.table.internal.rows;

import dev.paimonscan.compat.ReadInternals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;

/**
 * Where a column of a Paimon type lies among a batch's Arrow arrays, which are numbered depth
 * first.
 */
public final class ColumnShape {
  final int node;

  /** The number of the first array after this one and its descendants. */
  public final int end;

  /** {@code null} for a flat column. */
  public final List<ColumnShape> children;

  /** Whether its values are arrays, maps or rows, which go on reading the batch's arrays. */
  final boolean isNested;

  final int precision;
  final int scale;

  /** Set if the column's BLOBs are descriptors. */
  final BlobColumns blobs;

  /** The shape of a whole batch, whose own node is -1 since it has no array. */
  public static ColumnShape ofBatch(RowType type, BlobColumns blobs) {
    return new ColumnShape(type, -1, blobs);
  }

  private ColumnShape(DataType type, int node, BlobColumns blobs) {
    this.blobs = blobs;
    String root = type.getTypeRoot().name();
    this.node = node;
    precision = root.equals("DECIMAL") ? DataTypeChecks.getPrecision(type) : 0;
    scale = root.equals("DECIMAL") ? DataTypeChecks.getScale(type) : 0;
    List<DataType> parts = parts(type, root);
    isNested = parts != null && !root.equals("VARIANT") && !root.startsWith("TIMESTAMP");
    children = parts == null ? null : new ArrayList<>();
    int next = node + 1;
    for (int i = 0; parts != null && i < parts.size(); i++) {
      boolean holdsBytes =
          node < 0 && !blobs.references.contains(((RowType) type).getFields().get(i).id());
      children.add(new ColumnShape(parts.get(i), next, holdsBytes ? null : blobs));
      next = children.get(i).end;
    }
    end = next;
  }

  /** Goes by the root's name, since older releases lack some roots. */
  private List<DataType> parts(DataType type, String root) {
    switch (root) {
      case "ROW":
        return ((RowType) type).getFieldTypes();
      case "ARRAY":
        return Collections.singletonList(((ArrayType) type).getElementType());
      case "VECTOR":
        return Collections.singletonList(ReadInternals.VECTOR_ELEMENT.call(type));
      case "MAP":
        return entries(((MapType) type).getKeyType(), ((MapType) type).getValueType());
      case "MULTISET":
        return entries(((MultisetType) type).getElementType(), DataTypes.INT());
      case "VARIANT":
        return Arrays.asList(DataTypes.BYTES(), DataTypes.BYTES());
      default:
        return root.startsWith("TIMESTAMP")
            ? Arrays.asList(DataTypes.BIGINT(), DataTypes.INT())
            : null;
    }
  }

  private static List<DataType> entries(DataType key, DataType value) {
    return Collections.singletonList(RowType.of(key, value));
  }
}
