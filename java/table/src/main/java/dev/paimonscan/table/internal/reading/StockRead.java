package dev.paimonscan.table.internal.reading;

import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.compat.Call;
import dev.paimonscan.compat.StandIn;
import java.util.List;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.table.source.TableScan;

/**
 * The read on a Paimon that we do not know. It passes on every call as it is, and only counts the
 * splits, since nothing else can be assumed of such a release.
 */
public final class StockRead implements StandIn.Handler {
  private final String table;
  private final String mismatch;
  private final boolean strict;
  private Object stock;

  private StockRead(TableRead stock, String table, String mismatch, boolean strict) {
    this.stock = stock;
    this.table = table;
    this.mismatch = mismatch;
    this.strict = strict;
  }

  public static TableRead of(TableRead stock, String table, String mismatch, boolean strict) {
    return StandIn.of(TableRead.class, new StockRead(stock, table, mismatch, strict));
  }

  @Override
  public Object handle(Object self, Call call) {
    if (call.name().equals("equals")) {
      return self == call.arguments()[0];
    }
    if (call.name().equals("createReader")) {
      if (strict) {
        throw new Unsupported(mismatch);
      }
      Object what = call.arguments()[0];
      what = what instanceof TableScan.Plan ? ((TableScan.Plan) what).splits() : what;
      for (int left = what instanceof List ? ((List<?>) what).size() : 1; left > 0; left--) {
        Fallbacks.record(table, mismatch);
      }
    }
    Object result = call.on(stock);
    if (call.returnType() != TableRead.class) {
      return result;
    }
    stock = result;
    return self;
  }
}
