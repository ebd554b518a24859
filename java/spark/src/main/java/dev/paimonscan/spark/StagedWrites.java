package dev.paimonscan.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/** A table that Spark writes to, and then commits or aborts. */
final class StagedWrites implements StagedTable, SupportsWrite {
  interface Action {
    void run() throws IOException;
  }

  private final Table table;
  private final Action commit;
  private final Action abort;
  private boolean committed;

  StagedWrites(Table table, Action commit, Action abort) {
    this.table = table;
    this.commit = commit;
    this.abort = abort;
  }

  @Override
  public void commitStagedChanges() {
    run(commit);
    committed = true;
  }

  @Override
  public void abortStagedChanges() {
    if (!committed) {
      run(abort);
    }
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    if (!(table instanceof SupportsWrite)) {
      throw new UnsupportedOperationException(name() + " cannot be written");
    }
    return ((SupportsWrite) table).newWriteBuilder(info);
  }

  @Override
  public String name() {
    return table.name();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark still requires it.
  public StructType schema() {
    return table.schema();
  }

  @Override
  public Transform[] partitioning() {
    return table.partitioning();
  }

  @Override
  public Map<String, String> properties() {
    return table.properties();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return table.capabilities();
  }

  private static void run(Action action) {
    try {
      action.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }
}
