package dev.paimonscan.table.internal.engines;

import dev.paimonscan.compat.ReadInternals;
import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.internal.builder.Query;
import dev.paimonscan.table.internal.reading.NativeTableRead;
import java.util.Optional;
import org.apache.paimon.table.Table;

/** Tells a planner which reader will run. For paimon-scan's own engine adapters; no API. */
public final class ReadCheck {
  private ReadCheck() {}

  /**
   * Why {@link NativeReadBuilder#of} would give every split of this table to Paimon's reader, or
   * empty if it would try them natively. It looks at no split and reads no file.
   */
  public static Optional<String> whyNotNative(Table table) {
    Optional<String> mismatch = ReadInternals.READS.mismatch();
    return mismatch.isPresent()
        ? mismatch
        : new NativeTableRead(table, new Query(), table.rowType(), false).whyUnprepared();
  }
}
