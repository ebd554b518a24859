package dev.paimonscan.compat;

import static dev.paimonscan.compat.Release.V0_9;
import static dev.paimonscan.compat.Release.V1_3;
import static dev.paimonscan.compat.Release.V2_0;
import static dev.paimonscan.compat.Release.V2_1;

/** What exact merges and bucket counts reach in Paimon's writers and committers. */
public final class WriteInternals {
  private static final String P = "org.apache.paimon.";
  private static final String OBJECT = "java.lang.Object";
  private static final String ROW = P + "data.BinaryRow";
  private static final String TABLE_WRITE = P + "table.sink.TableWriteImpl";
  private static final String STORE_WRITE = P + "operation.AbstractFileStoreWrite";
  private static final String STORE_COMMIT = P + "operation.FileStoreCommitImpl";
  private static final String WRITER = P + "mergetree.MergeTreeWriter";
  private static final String FILE_WRITERS = P + "io.KeyValueFileWriterFactory";
  private static final String COMPACT = P + "mergetree.compact.";
  private static final String MANAGER = COMPACT + "MergeTreeCompactManager";
  private static final String REWRITER = COMPACT + "MergeTreeCompactRewriter";

  public static final Feature FEATURE =
      Feature.of("exact merges and bucket counts", V0_9, V1_3, V2_0, V2_1);

  /** The table inside one of Paimon's own decorators. */
  public static final Reach WRAPPED =
      FEATURE.field(P + "table.DelegatedFileStoreTable", "wrapped", P + "table.FileStoreTable");

  // The front of a writer, which turns rows into records.
  public static final Reach RECORD_EXTRACTOR =
      FEATURE.field(TABLE_WRITE, "recordExtractor", TABLE_WRITE + "$RecordExtractor");
  public static final Reach NOT_NULL_IN_DELETES =
      FEATURE.field(TABLE_WRITE, "deleteNotNullFieldNames", "java.util.Set").since(V2_1);

  // The writer of all buckets.
  public static final Reach OPEN_BUCKET =
      FEATURE.method(STORE_WRITE, "getWriterWrapper", ROW, "int");
  public static final Reach OPEN_BUCKET_WITH_COUNT =
      FEATURE.method(STORE_WRITE, "getWriterWrapper", ROW, "int", "int").since(V2_1);
  public static final Reach WRITE_WITH_COUNT =
      FEATURE
          .method(P + "operation.FileStoreWrite", "write", ROW, "int", "int", OBJECT)
          .since(V2_1);
  public static final Reach RESTORE =
      FEATURE.field(STORE_WRITE, "restore", P + "operation.WriteRestore").since(V1_3);
  public static final Reach RESTORE_TYPE = FEATURE.type(P + "operation.WriteRestore").since(V1_3);
  public static final Reach IGNORE_COUNTS =
      FEATURE.method(STORE_WRITE, "withIgnoreNumBucketCheck", "boolean").since(V1_3);
  public static final Reach RESTORED_SNAPSHOT =
      FEATURE.field(P + "operation.RestoreFiles", "snapshot", P + "Snapshot").since(V1_3);
  public static final Reach RESTORED_COUNT =
      FEATURE.field(P + "operation.RestoreFiles", "totalBuckets", "java.lang.Integer").since(V1_3);

  // The writer of one bucket.
  public static final Reach FLUSH =
      FEATURE.method(WRITER, "flushWriteBuffer", "boolean", "boolean");
  public static final Reach NEW_FILES = FEATURE.field(WRITER, "newFiles", "java.util.Set");
  public static final Reach NEW_CHANGELOG =
      FEATURE.field(WRITER, "newFilesChangelog", "java.util.Set");
  public static final Reach WRITER_FILES = FEATURE.field(WRITER, "writerFactory", FILE_WRITERS);
  public static final Reach COMPACT_MANAGER =
      FEATURE.field(WRITER, "compactManager", P + "compact.CompactManager");

  // Its compaction.
  public static final Reach STRATEGY =
      FEATURE.field(MANAGER, "strategy", COMPACT + "CompactStrategy");
  public static final Reach COMPACT_REWRITER =
      FEATURE.field(MANAGER, "rewriter", COMPACT + "CompactRewriter");
  public static final Reach REWRITER_READERS =
      FEATURE.field(REWRITER, "readerFactory", P + "io.FileReaderFactory");
  public static final Reach REWRITER_FILES = FEATURE.field(REWRITER, "writerFactory", FILE_WRITERS);
  public static final Reach REWRITER_MERGES =
      FEATURE.field(REWRITER, "mfFactory", COMPACT + "MergeFunctionFactory");
  public static final Reach READ_MERGED =
      FEATURE.method(
          REWRITER, "readerForMergeTree", "java.util.List", COMPACT + "MergeFunctionWrapper");

  // Commits.
  public static final Reach COMMIT =
      FEATURE.field(P + "table.sink.TableCommitImpl", "commit", P + "operation.FileStoreCommit");
  public static final Reach MESSAGE_COUNT =
      FEATURE
          .field(P + "table.sink.CommitMessageImpl", "totalBuckets", "java.lang.Integer")
          .since(V1_3);
  public static final Reach SNAPSHOT_COMMIT =
      FEATURE.field(STORE_COMMIT, "snapshotCommit", P + "catalog.SnapshotCommit").only(V1_3, V2_0);
  public static final Reach COMMIT_LOCK =
      FEATURE.field(STORE_COMMIT, "lock", P + "operation.Lock").only(V0_9);

  private WriteInternals() {}
}
