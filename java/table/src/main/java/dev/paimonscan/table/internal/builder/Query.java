package dev.paimonscan.table.internal.builder;

import dev.paimonscan.compat.Call;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;

/**
 * The calls made on a {@code ReadBuilder}, kept so that Paimon's planner and reader can each be
 * given their share.
 */
public final class Query implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * Calls that choose splits or columns. What a reader needs of them is in the splits and the read
   * type.
   */
  private static final List<String> PASSED_ON =
      Arrays.asList(
          "withReadType",
          "withProjection",
          "withPartitionFilter",
          "withBucket",
          "withBucketFilter",
          "withShard",
          "withRowRanges",
          "withRowRangeIndex",
          "dropStats");

  private final ArrayList<Call> calls = new ArrayList<>();
  public Predicate filter;
  private Long limit;

  /** Paimon's {@code TopN}, or {@code null}. */
  public Serializable topN;

  /** The name of a call whose effect on rows we do not know, or {@code null}. */
  public String unknownCall;

  Query copy() {
    Query copy = new Query();
    copy.calls.addAll(calls);
    copy.filter = filter;
    copy.limit = limit;
    copy.topN = topN;
    copy.unknownCall = unknownCall;
    return copy;
  }

  public void add(Call call) {
    String name = call.name();
    Object[] args = call.arguments();
    if (name.equals("withFilter") && args.length == 1) {
      if (args[0] instanceof List) {
        ((List<?>) args[0]).forEach(part -> and((Predicate) part));
      } else {
        and((Predicate) args[0]);
      }
      return;
    }
    if (name.equals("withLimit") && args.length == 1) {
      limit = ((Number) args[0]).longValue();
    } else if (name.equals("withTopN")) {
      topN = (Serializable) args[0];
    } else if (!PASSED_ON.contains(name)) {
      unknownCall = name;
    }
    calls.add(call);
  }

  /**
   * How many rows are enough, or {@code null} for all. Under a top-N the first rows are not the
   * wanted ones.
   */
  public Long limit() {
    return topN != null || limit == null || limit < 0 ? null : limit;
  }

  /**
   * Paimon's own builder of {@code table}, with another filter and, if {@code limited}, the limit
   * and the top-N.
   */
  public ReadBuilder replay(Table table, Predicate filter, boolean limited) {
    ReadBuilder builder = table.newReadBuilder();
    for (Call call : calls) {
      if (limited || !call.name().equals("withLimit") && !call.name().equals("withTopN")) {
        builder = (ReadBuilder) call.on(builder);
      }
    }
    return filter == null ? builder : builder.withFilter(filter);
  }

  private void and(Predicate part) {
    if (part != null) {
      filter = filter == null ? part : PredicateBuilder.and(filter, part);
    }
  }
}
