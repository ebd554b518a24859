package dev.paimonscan.write.replace;

import org.apache.paimon.table.FileStoreTable;

/** A handle from {@link ReplaceSafeTables#load}, from Paimon 2.0 on. */
final class BoundTable extends EnvironmentTable {
  private static final long serialVersionUID = 1L;

  BoundTable(FileStoreTable table, Generation generation) {
    super(table, generation);
  }

  @Override
  public void rollbackSchema(long schemaId) {
    new Rollbacks(generation).checkSchema(schemaId);
    wrapped.rollbackSchema(schemaId);
  }
}
