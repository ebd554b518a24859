package dev.paimonscan.table.internal.builder;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.compat.Call;
import dev.paimonscan.compat.ReadInternals;
import dev.paimonscan.compat.StandIn;
import dev.paimonscan.table.internal.planning.DataPlanning;
import dev.paimonscan.table.internal.planning.MetadataScan;
import dev.paimonscan.table.internal.reading.NativeTableRead;
import dev.paimonscan.table.internal.reading.StockRead;
import java.io.Serializable;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.source.TableScan;

/**
 * Stands behind our {@code ReadBuilder}, which is a proxy because that interface names other
 * classes in each release.
 */
public final class BuilderHandler implements StandIn.Handler, Serializable {
  private static final long serialVersionUID = 1L;

  public final Table table;
  public final Query query = new Query();

  /** Gets every call, so that bad arguments and methods that we do not know behave as in Paimon. */
  public ReadBuilder stock;

  private final boolean strict;
  public final boolean plansForUs;

  private BuilderHandler(Table table, boolean strict) {
    this.table = table;
    this.strict = strict;
    plansForUs = new Settings(table).isNative || strict;
    stock = table.newReadBuilder();
  }

  public static ReadBuilder proxy(Table table, boolean strict) {
    return StandIn.of(ReadBuilder.class, new BuilderHandler(table, strict));
  }

  /** The handler of one of our builders, or {@code null} for any other object. */
  public static BuilderHandler behind(Object builder) {
    Object handler = StandIn.behind(builder);
    return handler instanceof BuilderHandler ? (BuilderHandler) handler : null;
  }

  public static BuilderHandler of(ReadBuilder builder) {
    BuilderHandler handler = behind(builder);
    if (handler == null) {
      throw new IllegalArgumentException("the builder must come from NativeReadBuilder");
    }
    return handler;
  }

  @Override
  public Object handle(Object self, Call call) {
    switch (call.name()) {
      case "newScan":
        return newScan();
      case "newStreamScan":
        return newStreamScan();
      case "newRead":
        return ReadInternals.READS
            .mismatch()
            .map(mismatch -> StockRead.of(stock.newRead(), table.name(), mismatch, strict))
            .orElseGet(() -> new NativeTableRead(table, query.copy(), stock.readType(), strict));
      case "equals":
        BuilderHandler other = behind(call.arguments()[0]);
        return other != null && strict == other.strict && Objects.equals(stock, other.stock);
      case "toString":
        return "NativeReadBuilder(" + table.name() + ")";
      default:
        Object result = call.on(stock);
        if (call.returnType() != ReadBuilder.class) {
          return result;
        }
        stock = (ReadBuilder) result;
        query.add(call);
        return self;
    }
  }

  private TableScan newScan() {
    return planner(
        parts ->
            parts.isMetadata()
                ? new MetadataScan(parts, query.copy())
                : DataPlanning.batchScan(parts, query),
        stock::newScan);
  }

  private StreamTableScan newStreamScan() {
    return planner(
        parts -> parts.isMetadata() ? stock.newStreamScan() : DataPlanning.streamScan(parts, query),
        stock::newStreamScan);
  }

  /** Paimon's own if no split will be read natively; reading then gives the reason. */
  private <T> T planner(Function<TableParts, T> ours, Supplier<T> paimons) {
    try {
      if (plansForUs && query.unknownCall == null) {
        return ours.apply(new TableParts(table));
      }
    } catch (Unsupported | LinkageError | StackOverflowError refusal) {
      return paimons.get();
    }
    return paimons.get();
  }
}
