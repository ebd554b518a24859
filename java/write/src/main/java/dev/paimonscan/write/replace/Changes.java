package dev.paimonscan.write.replace;

import dev.paimonscan.compat.Call;
import dev.paimonscan.compat.StandIn;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import dev.paimonscan.write.replace.internal.schemas.Pins;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamDataTableScan;
import org.apache.paimon.table.source.TableScan.Plan;

/**
 * Keeps streams and incremental reads, which go from snapshot to snapshot, from crossing a replace.
 */
final class Changes {
  private final FileStoreTable table;

  /** The schemas that are known to be of the handle's generation. */
  private final Set<Long> readable = new HashSet<>();

  private Changes(FileStoreTable table) {
    this.table = table;
  }

  /** Plans the table's incremental range, if it was ever replaced, to see what that would read. */
  static void checkRange(FileStoreTable table) {
    if (Pins.after(PaimonLine.schemas(table), 0) != null) {
      new Changes(table).checkFiles(table.newScan().plan());
    }
  }

  static StreamDataTableScan checkedStream(FileStoreTable table, Generation generation) {
    StreamDataTableScan scan = table.newStreamScan();
    Changes changes = new Changes(table);
    return StandIn.of(
        StreamDataTableScan.class, (self, call) -> changes.relay(self, call, scan, generation));
  }

  private Object relay(Object self, Call call, StreamDataTableScan scan, Generation generation) {
    if (!call.name().equals("plan")) {
      Object result = call.on(scan);
      return result == scan ? self : result;
    }
    Long position = scan.checkpoint();
    Plan plan = scan.plan();
    Long next = scan.checkpoint();
    try {
      TableSchema end = Objects.equals(position, next) ? null : generation.end();
      if (end != null
          && Pin.isToNewRows(end.options())
          && next > Pin.lastOldSnapshot(end.options()) + 1) {
        throw generation.replaced();
      }
      checkFiles(plan);
      return plan;
    } catch (RuntimeException refusal) {
      // Asking again must not skip what was refused.
      scan.restore(position);
      throw refusal;
    }
  }

  private void checkFiles(Plan plan) {
    for (Split split : plan.splits()) {
      for (DataFileMeta file : PaimonLine.files(split)) {
        if (!readable.contains(file.schemaId())
            && Pins.separate(PaimonLine.schemas(table), file.schemaId(), table.schema().id())) {
          throw new IllegalStateException(
              table.name()
                  + " was replaced, and this read would take the rows of one definition through"
                  + " the columns of the other. Begin and end it on one side of the replace");
        }
        readable.add(file.schemaId());
      }
    }
  }
}
