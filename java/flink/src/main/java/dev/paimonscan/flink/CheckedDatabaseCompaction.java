package dev.paimonscan.flink;

import dev.paimonscan.write.internal.WriteOptions;
import java.lang.reflect.Field;
import java.util.regex.Pattern;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.flink.action.ActionBase;
import org.apache.paimon.flink.action.CompactDatabaseAction;
import org.apache.paimon.flink.procedure.CompactDatabaseProcedure;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;

/** {@code sys.compact_database}, which has no place for our writer and so refuses exact tables. */
public final class CheckedDatabaseCompaction extends CompactDatabaseProcedure {
  /** Flink wants procedures to be public and to have this. */
  public CheckedDatabaseCompaction() {}

  @Override
  protected String[] execute(ProcedureContext context, ActionBase action, String jobName)
      throws Exception {
    for (String database : catalog.listDatabases()) {
      if (matches(action, "databasePattern", database)) {
        for (String table : catalog.listTables(database)) {
          check(action, Identifier.create(database, table));
        }
      }
    }
    return super.execute(context, action, jobName);
  }

  private void check(ActionBase action, Identifier identifier) throws Exception {
    String name = identifier.getFullName();
    if (!matches(action, "includingPattern", name) || matches(action, "excludingPattern", name)) {
      return;
    }
    Table table = catalog.getTable(identifier);
    if (table instanceof FileStoreTable && WriteOptions.hasExactMerges((FileStoreTable) table)) {
      throw new UnsupportedOperationException(
          String.format(
              "Cannot compact %s with sys.compact_database: %s is on, and this compaction drops"
                  + " retractions. Name it in excluding_tables, and use sys.compact on Flink 2.2",
              name, WriteOptions.EXACT_MERGE));
    }
  }

  private static boolean matches(ActionBase action, String fieldName, String name)
      throws ReflectiveOperationException {
    Field field = CompactDatabaseAction.class.getDeclaredField(fieldName);
    field.setAccessible(true);
    Pattern pattern = (Pattern) field.get(action);
    return pattern != null && pattern.matcher(name).matches();
  }
}
