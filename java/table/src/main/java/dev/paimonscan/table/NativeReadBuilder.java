package dev.paimonscan.table;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.table.internal.builder.BuilderHandler;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.pieces.Pieces;
import dev.paimonscan.table.internal.reading.Fallbacks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;

/**
 * Makes Paimon {@code ReadBuilder}s whose reads are native. Use one in place of {@code
 * table.newReadBuilder()}; it is serializable, and is planned by Paimon.
 */
public final class NativeReadBuilder {
  private NativeReadBuilder() {}

  /**
   * A builder that hands a split to Paimon's reader if it cannot be read natively, and counts and
   * logs the reason.
   */
  public static ReadBuilder of(Table table) {
    return BuilderHandler.proxy(table, false);
  }

  /**
   * A builder that throws {@link dev.paimonscan.ScanException.Unsupported} where {@link #of} would
   * fall back.
   */
  public static ReadBuilder strict(Table table) {
    return BuilderHandler.proxy(table, true);
  }

  /**
   * Cuts each split that stores more than {@code splitSize} bytes into pieces, and opens no file.
   * In order, they give the same rows. Only builders from this class read a piece.
   */
  public static List<Split> cut(ReadBuilder builder, List<? extends Split> splits, long splitSize) {
    BuilderHandler handler = BuilderHandler.of(builder);
    try {
      return handler.plansForUs
          ? Pieces.cut(new TableParts(handler.table), splits, splitSize)
          : new ArrayList<>(splits);
    } catch (Unsupported notOurs) {
      return new ArrayList<>(splits);
    }
  }

  /** How many splits have fallen back since this class was loaded, by reason. */
  public static Map<String, Long> fallbacks() {
    return Fallbacks.counts();
  }

  /** How many native scans have had their bytes from a table's {@code FileIO}, by reason. */
  public static Map<String, Long> hostIoScans() {
    return Fallbacks.hostIoCounts();
  }
}
