package dev.paimonscan.table.internal.engines;

import dev.paimonscan.compat.Call;
import dev.paimonscan.compat.StandIn;
import java.util.function.UnaryOperator;
import org.apache.paimon.predicate.Predicate;

/** A scan or a snapshot reader of Paimon's, which gets a weaker filter than its caller gives. */
public final class SoundPlanner implements StandIn.Handler {
  private final Object stock;
  private final UnaryOperator<Predicate> weaken;

  private SoundPlanner(Object stock, UnaryOperator<Predicate> weaken) {
    this.stock = stock;
    this.weaken = weaken;
  }

  /** {@code weaken} gives {@code null} if nothing is left of a filter. */
  public static <T> T of(Class<T> type, T stock, UnaryOperator<Predicate> weaken) {
    return StandIn.of(type, new SoundPlanner(stock, weaken));
  }

  @Override
  public Object handle(Object self, Call call) {
    if (call.name().equals("equals")) {
      return self == call.arguments()[0];
    }
    Object result = call.name().equals("withFilter") ? filter(call) : call.on(stock);
    return result == stock ? self : result;
  }

  private Object filter(Call call) {
    Object[] arguments = call.arguments();
    if (arguments[0] instanceof Predicate) {
      arguments[0] = weaken.apply((Predicate) arguments[0]);
      if (arguments[0] == null) {
        return stock;
      }
    }
    return call.with(stock, arguments);
  }
}
