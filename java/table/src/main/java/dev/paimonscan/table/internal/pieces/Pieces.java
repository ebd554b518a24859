package dev.paimonscan.table.internal.pieces;

import dev.paimonscan.ScanException;
import dev.paimonscan.compat.SplitLayouts;
import dev.paimonscan.compat.StandIn;
import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.internal.builder.BuilderHandler;
import dev.paimonscan.table.internal.builder.Query;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.descriptor.FilterJson;
import dev.paimonscan.table.internal.reading.NativeTableRead;
import dev.paimonscan.table.internal.reading.PaimonsRead;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;

/** Cuts an engine's splits for its tasks. For paimon-scan's own engine adapters; no API. */
public final class Pieces {
  /** A smaller piece spends too much on the pages at its ends, and on its task. */
  private static final long LEAST_BYTES = 8 << 20;

  private final BuilderHandler handler;
  private final TableParts parts;
  private final Cutter cutter;
  private final long size;
  private NativeTableRead check;

  /**
   * Takes a builder from {@link NativeReadBuilder}, and all the splits of its plan.
   *
   * @throws ScanException.Unsupported if the table is not one of Paimon's own files
   */
  public Pieces(ReadBuilder builder, List<Split> splits, int parallelism) {
    handler = BuilderHandler.of(builder);
    parts = new TableParts(handler.table);
    cutter = new Cutter(parts);
    long total = splits.stream().mapToLong(Pieces::storedBytes).sum();
    long target = parts.own.coreOptions().splitTargetSize();
    size = Math.max(Math.min(target, Math.max(total / parallelism, LEAST_BYTES)), 1);
  }

  /** The pieces of one of the splits, or the split itself if that is faster. */
  public List<Split> of(Split split) {
    List<Split> uncut = Collections.singletonList(split);
    long count = Math.round((double) storedBytes(split) / size);
    if (count < 2 || wantsFewRows()) {
      return uncut;
    }
    List<Split> pieces = cutter.cut(split, count);
    // Paimon's reader cannot seek, so it would read much of the split for each piece.
    return pieces.size() > 1 && isNative(split) ? pieces : uncut;
  }

  private boolean isNative(Split split) {
    if (check == null) {
      check = new NativeTableRead(handler.table, handler.query, handler.stock.readType(), false);
    }
    return check.isNative(split);
  }

  public static List<Split> cut(TableParts parts, List<? extends Split> splits, long size) {
    if (size <= 0) {
      throw new IllegalArgumentException("the size of a piece must be positive, and is " + size);
    }
    Cutter cutter = new Cutter(parts);
    List<Split> pieces = new ArrayList<>();
    for (Split split : splits) {
      pieces.addAll(cutter.cut(split, (storedBytes(split) - 1) / size + 1));
    }
    return pieces;
  }

  private boolean wantsFewRows() {
    Query query = handler.query;
    if (query.limit() != null || query.topN != null) {
      return true;
    }
    Set<String> listed = new HashSet<>();
    PredicateBuilder.splitAnd(query.filter).stream()
        .filter(Pieces::listsValues)
        .forEach(test -> FilterJson.addColumns(test, listed));
    List<String> keys = parts.own.schema().trimmedPrimaryKeys();
    return !keys.isEmpty() && listed.containsAll(keys);
  }

  private static boolean listsValues(Predicate test) {
    return test instanceof CompoundPredicate
        ? ((CompoundPredicate) test).children().stream().allMatch(Pieces::listsValues)
        : test instanceof LeafPredicate
            && FilterJson.paimonName(((LeafPredicate) test).function()).equals("Equal");
  }

  /** The split that this is a piece of, or else the split itself. */
  public static Split whole(Split split) {
    return split instanceof Piece ? ((Piece) split).whole : split;
  }

  /** For a piece it is an estimate, and for a split that names no data files 0. */
  public static long storedBytes(Split split) {
    if (split instanceof Piece) {
      return storedBytes(whole(split)) / ((Piece) split).among;
    }
    Split bare = SplitLayouts.bare(split);
    return bare instanceof DataSplit
        ? ((DataSplit) bare).dataFiles().stream().mapToLong(DataFileMeta::fileSize).sum()
        : 0;
  }

  /** The builder, but with Paimon's reader for splits and pieces alike. It is not serializable. */
  public static ReadBuilder withPaimonsReader(ReadBuilder builder) {
    BuilderHandler handler = BuilderHandler.of(builder);
    return StandIn.of(
        ReadBuilder.class,
        (self, call) ->
            call.name().equals("newRead")
                ? new PaimonsRead(handler.table, handler.query, builder.readType())
                : call.on(builder));
  }
}
