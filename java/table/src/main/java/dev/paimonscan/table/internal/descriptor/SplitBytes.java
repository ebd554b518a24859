package dev.paimonscan.table.internal.descriptor;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.compat.SplitLayouts;
import dev.paimonscan.table.MetadataSplit;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.pieces.Piece;
import org.apache.paimon.table.source.Split;

/** A split as the native library takes it. */
public final class SplitBytes {
  private SplitBytes() {}

  public static byte[] of(Split split, TableParts parts) {
    if (parts.isMetadata() != split instanceof MetadataSplit) {
      throw new Unsupported(
          parts.isMetadata()
              ? "Paimon's own split of $"
                  + parts.systemTable
                  + " names no snapshot; plan with this builder's newScan()"
              : "the split is one of a metadata table");
    }
    if (split instanceof Piece) {
      return ((Piece) split).bytes(of(((Piece) split).whole, parts));
    }
    if (split instanceof MetadataSplit) {
      return ((MetadataSplit) split).bytes();
    }
    return SplitLayouts.envelope(split, parts.isChain())
        .orElseThrow(
            () -> new Unsupported("the split class " + split.getClass().getName() + " is unknown"));
  }
}
