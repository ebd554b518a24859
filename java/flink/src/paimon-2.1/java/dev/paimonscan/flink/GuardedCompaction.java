package dev.paimonscan.flink;

import dev.paimonscan.write.internal.WriteOptions;
import dev.paimonscan.write.internal.buckets.GuardedTable;
import java.lang.reflect.Field;
import java.util.Collections;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.paimon.flink.action.ActionBase;
import org.apache.paimon.flink.action.TableActionBase;
import org.apache.paimon.flink.procedure.CompactProcedure;
import org.apache.paimon.table.FileStoreTable;

/** {@code sys.compact}, whose action loads its table from a stock catalog of its own. */
public final class GuardedCompaction extends CompactProcedure {
  /** Flink wants procedures to be public and to have this. */
  public GuardedCompaction() {}

  @Override
  protected String[] execute(ProcedureContext context, ActionBase action, String jobName)
      throws Exception {
    Field field = TableActionBase.class.getDeclaredField("table");
    field.setAccessible(true);
    FileStoreTable table = (FileStoreTable) field.get(action);
    if (WriteOptions.hasBucketCountsPerPartition(table)) {
      // The coordinator would open buckets in place of the guard.
      table = table.copy(Collections.singletonMap("sink.writer-coordinator.enabled", "false"));
    }
    field.set(action, WritableTables.decorate(table, GuardedTable.Use.MAINTENANCE));
    return super.execute(context, action, jobName);
  }
}
