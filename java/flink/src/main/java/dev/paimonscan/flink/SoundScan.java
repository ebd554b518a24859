package dev.paimonscan.flink;

import dev.paimonscan.compat.Call;
import dev.paimonscan.compat.StandIn;
import dev.paimonscan.table.internal.planning.SoundBounds;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.InnerTableScan;

/** Paimon's planner, with a filter by which it loses no row. Flink puts NaN in no range. */
final class SoundScan implements StandIn.Handler {
  private final InnerTableScan stock;
  private final Table table;

  private SoundScan(InnerTableScan stock, Table table) {
    this.stock = stock;
    this.table = table;
  }

  static <T extends InnerTableScan> T of(Class<T> type, T stock, Table table) {
    return StandIn.of(type, new SoundScan(stock, table));
  }

  @Override
  public Object handle(Object self, Call call) {
    if (call.name().equals("equals")) {
      return self == call.arguments()[0];
    }
    Object result =
        call.name().equals("withFilter") && call.arguments()[0] instanceof Predicate
            ? call.with(stock, SoundBounds.butForNaN((Predicate) call.arguments()[0], table))
            : call.on(stock);
    return result == stock ? self : result;
  }
}
