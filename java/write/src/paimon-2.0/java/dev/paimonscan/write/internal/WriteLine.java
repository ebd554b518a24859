package dev.paimonscan.write.internal;

import dev.paimonscan.compat.Feature;
import dev.paimonscan.compat.Release;
import dev.paimonscan.compat.WriteInternals;
import dev.paimonscan.write.internal.buckets.CountedCommit;
import java.util.function.Function;
import org.apache.paimon.KeyValue;
import org.apache.paimon.catalog.SnapshotCommit;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.mergetree.compact.MergeFunction;
import org.apache.paimon.operation.FileStoreWrite;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyTableUtils;
import org.apache.paimon.table.sink.RowKeyExtractor;
import org.apache.paimon.table.sink.RowKindGenerator;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.utils.RowKindFilter;

/** The calls of safe writes that differ between Paimon's lines, for 2.0. */
public final class WriteLine {
  /** Whether a writer can give each partition's files a count of their own. */
  public static final boolean RECORDS_COUNTS = true;

  /** Whether merges of partial updates and aggregations know no deleted state, as before 1.0. */
  public static final boolean HAS_OLD_MERGES = false;

  private static final Feature LINE =
      Feature.of("writes through this jar", Release.V2_0).needs(WriteInternals.FEATURE);

  private WriteLine() {}

  /** Refuses a write on a release that this was not compiled for, or that lacks something. */
  public static void require() {
    LINE.require();
  }

  /** Whether the manifest says, unread, that all its files have this count. */
  public static boolean hasOnlyCount(ManifestFileMeta manifest, int count) {
    return false;
  }

  public static MergeFunction<KeyValue> mergeFunction(FileStoreTable table) {
    return PrimaryKeyTableUtils.createMergeFunctionFactory(table.schema()).create();
  }

  /** Makes the committer refuse files whose count is not their partition's. */
  static void checkCounts(FileStoreTable table, TableCommitImpl commit) {
    // Paimon's own check passes over a partition in every attempt after the first.
    CountedCommit.check(table, commit, WriteInternals.SNAPSHOT_COMMIT, SnapshotCommit.class);
  }

  /** Sends this line's other ways of making a writer through {@link #decorate}. */
  abstract static class Table extends DecoratedTable {
    private static final long serialVersionUID = 1L;

    Table(FileStoreTable table) {
      super(table);
    }

    protected abstract TableWriteImpl<?> decorate(
        String user, Function<FileStoreTable, TableWriteImpl<?>> open);

    @Override
    public TableWriteImpl<?> newWrite(String user, Integer writeId) {
      return decorate(user, table -> table.newWrite(user, writeId));
    }
  }

  /** The front of {@code stock} on another writer and other keys. */
  abstract static class Front<T> extends TableWriteImpl<T> {
    Front(
        FileStoreTable table,
        TableWriteImpl<T> stock,
        FileStoreWrite<T> write,
        RowKeyExtractor keys) {
      super(
          table.rowType(),
          write,
          keys,
          WriteInternals.RECORD_EXTRACTOR.get(stock),
          RowKindGenerator.create(table.schema(), table.coreOptions()),
          RowKindFilter.of(table.coreOptions()));
    }
  }
}
