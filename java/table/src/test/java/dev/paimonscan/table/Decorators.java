package dev.paimonscan.table;

import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.reader.EmptyRecordReader;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.DelegatedFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataTableScan;
import org.apache.paimon.table.source.InnerTableRead;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;

/** Tables that wrap another, as Paimon's privilege checks and engines' own do. */
final class Decorators {
  private Decorators() {}

  /** Runs {@code check} before planning and before reading. */
  static FileStoreTable guarded(FileStoreTable table, Runnable check) {
    return new Decorator(table, check, read -> read);
  }

  /** Has a reader of its own, which returns no rows. */
  static FileStoreTable hidingRows(FileStoreTable table) {
    return new Decorator(
        table,
        () -> {},
        read ->
            new InnerTableRead() {
              @Override
              public InnerTableRead withFilter(Predicate predicate) {
                return this;
              }

              @Override
              public TableRead withIOManager(IOManager ioManager) {
                return this;
              }

              @Override
              public RecordReader<InternalRow> createReader(Split split) {
                return new EmptyRecordReader<>();
              }
            });
  }

  @SuppressWarnings("serial")
  private static final class Decorator extends DelegatedFileStoreTable {
    private final Runnable check;
    private final UnaryOperator<InnerTableRead> reads;

    Decorator(FileStoreTable table, Runnable check, UnaryOperator<InnerTableRead> reads) {
      super(table);
      this.check = check;
      this.reads = reads;
    }

    @Override
    public DataTableScan newScan() {
      check.run();
      return wrapped.newScan();
    }

    @Override
    public InnerTableRead newRead() {
      check.run();
      return reads.apply(wrapped.newRead());
    }

    @Override
    public FileStoreTable copy(Map<String, String> options) {
      return new Decorator(wrapped.copy(options), check, reads);
    }

    @Override
    public FileStoreTable copy(TableSchema schema) {
      return new Decorator(wrapped.copy(schema), check, reads);
    }

    @Override
    public FileStoreTable copyWithoutTimeTravel(Map<String, String> options) {
      return new Decorator(wrapped.copyWithoutTimeTravel(options), check, reads);
    }

    @Override
    public FileStoreTable copyWithLatestSchema() {
      return new Decorator(wrapped.copyWithLatestSchema(), check, reads);
    }

    @Override
    public FileStoreTable switchToBranch(String branch) {
      return new Decorator(wrapped.switchToBranch(branch), check, reads);
    }
  }
}
