package dev.paimonscan.write.internal.exact;

import dev.paimonscan.write.internal.DecoratedTable;
import org.apache.paimon.KeyValue;
import org.apache.paimon.operation.FileStoreWrite;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.RowKindGenerator;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.utils.RowKindFilter;

/** A table with a key whose writers are exact. Engines ask it for them as they ask any table. */
public final class ExactTable extends DecoratedTable {
  private static final long serialVersionUID = 1L;

  public ExactTable(FileStoreTable table) {
    super(table);
  }

  /** Throws what {@code newWrite} would for a table that cannot be written exactly. */
  public static void check(FileStoreTable table) {
    if (MergeRules.apply(table)) {
      Refusals.check(table, new MergeRules(table));
    }
  }

  @Override
  protected FileStoreTable around(FileStoreTable copy) {
    return new ExactTable(copy);
  }

  @Override
  public TableWriteImpl<?> newWrite(String user) {
    return newWrite(user, null);
  }

  @Override
  public TableWriteImpl<?> newWrite(String user, Integer writeId) {
    check(wrapped);
    TableWriteImpl<?> stock = wrapped.newWrite(user, writeId);
    if (!MergeRules.apply(wrapped) || stock instanceof Write) {
      return stock;
    }
    @SuppressWarnings("unchecked") // The table has a key.
    FileStoreWrite<KeyValue> files = (FileStoreWrite<KeyValue>) stock.getWrite();
    return new Write(wrapped, files, new KeyValue());
  }

  @Override
  public TableWriteImpl<?> newPostponeFixedBucketWrite(String user, Integer writeId) {
    check(wrapped);
    return wrapped.newPostponeFixedBucketWrite(user, writeId);
  }

  /** Paimon's own front, which applies defaults and finds each row's kind, key and bucket. */
  private static final class Write extends TableWriteImpl<KeyValue> {
    private final FileStoreWrite<KeyValue> stock;

    Write(FileStoreTable table, FileStoreWrite<KeyValue> stock, KeyValue reused) {
      super(
          table.rowType(),
          new LayeredWrite(table, stock),
          table.createRowKeyExtractor(),
          (record, kind) ->
              reused.replace(record.primaryKey(), KeyValue.UNKNOWN_SEQUENCE, kind, record.row()),
          RowKindGenerator.create(table.schema(), table.coreOptions()),
          RowKindFilter.of(table.coreOptions()));
      this.stock = stock;
    }

    /** Engines cast the result to Paimon's class, to set it up and to ask for its open buckets. */
    @Override
    public FileStoreWrite<KeyValue> getWrite() {
      return stock;
    }

    @Override
    public FileStoreWrite<KeyValue> fileStoreWrite() {
      return stock;
    }
  }
}
