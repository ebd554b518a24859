package dev.paimonscan.flink;

import java.lang.reflect.Field;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.paimon.flink.action.ActionBase;
import org.apache.paimon.flink.action.TableActionBase;
import org.apache.paimon.flink.procedure.CompactProcedure;
import org.apache.paimon.table.Table;

/** {@code sys.compact}, refused for the tables whose writes are. */
public final class CheckedCompaction extends CompactProcedure {
  /** Flink wants procedures to be public and to have this. */
  public CheckedCompaction() {}

  @Override
  protected String[] execute(ProcedureContext context, ActionBase action, String jobName)
      throws Exception {
    Field field = TableActionBase.class.getDeclaredField("table");
    field.setAccessible(true);
    ScanCatalog.checkWritable((Table) field.get(action));
    return super.execute(context, action, jobName);
  }
}
