package dev.paimonscan.compat;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.paimon.catalog.TableQueryAuthResult;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.globalindex.IndexedSplit;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFileMetaSerializer;
import org.apache.paimon.io.DataOutputSerializer;
import org.apache.paimon.io.DataOutputView;
import org.apache.paimon.table.source.ChainSplit;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.DeletionFile;
import org.apache.paimon.table.source.IncrementalSplit;
import org.apache.paimon.table.source.QueryAuthSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.utils.SerializationUtils;

/** What the splits of each release hold, and their bytes. */
public final class SplitLayouts {
  private static final byte[] MAGIC = "SPLIT_V1".getBytes(US_ASCII);
  private static final int DATA = 1;
  private static final int INCREMENTAL = 2;
  private static final int INDEXED = 3;
  private static final int CHAIN = 4;
  private static final int QUERY_AUTH = 5;
  private static final int FALLBACK_DATA = 6;
  private static final int FALLBACK = 7;

  /** How the message of Paimon's serializer starts. */
  private static final String UNKNOWN_CLASS = "Unsupported split";

  private SplitLayouts() {}

  /** Whether the split is marked as one of the second branch of a pair. */
  public static boolean isOfSecondBranch(Split split) {
    return ReadInternals.DATA_IS_FALLBACK.isOn(split)
        ? ReadInternals.DATA_IS_FALLBACK.<Boolean>get(split)
        : ReadInternals.MARK_IS_FALLBACK.isOn(split)
            && ReadInternals.MARK_IS_FALLBACK.<Boolean>call(split);
  }

  /** Whether the split holds rows, and not changes. Before 1.4 a diff has the same class. */
  public static boolean isOfOneSnapshot(DataSplit split) {
    return !split.isStreaming()
        && (!ReadInternals.EARLIER_FILES.exists()
            || ReadInternals.EARLIER_FILES.<List<?>>call(split).isEmpty());
  }

  /** The split under a branch's mark, a catalog's rules and an index's ranges. */
  public static Split bare(Split split) {
    for (Reach inner :
        new Reach[] {
          ReadInternals.UNDER_MARK, ReadInternals.UNDER_RULES, ReadInternals.UNDER_INDEX
        }) {
      if (inner.isOn(split)) {
        return bare(inner.call(split));
      }
    }
    return split;
  }

  /** The plain data split that this is, with or without a catalog's rules around it. */
  public static Optional<DataSplit> plainData(Split split) {
    Split inner =
        ReadInternals.UNDER_RULES.isOn(split) ? ReadInternals.UNDER_RULES.call(split) : split;
    return inner.getClass() == DataSplit.class ? Optional.of((DataSplit) inner) : Optional.empty();
  }

  /** The names of the columns that a catalog's rules around the split mask. */
  public static Set<String> maskedColumns(Split split) {
    return ReadInternals.UNDER_RULES.isOn(split) ? Rules.masked(split) : Collections.emptySet();
  }

  /** {@code inner} under the rules that are around {@code model}, if there are any. */
  public static Split underRulesOf(Split model, DataSplit inner) {
    return ReadInternals.UNDER_RULES.isOn(model) ? Rules.around(model, inner) : inner;
  }

  /** A class of its own, so that it is loaded only on the releases that have rules. */
  private static final class Rules {
    static Set<String> masked(Split split) {
      TableQueryAuthResult rules = ((QueryAuthSplit) split).authResult();
      return rules == null || rules.columnMasking() == null
          ? Collections.emptySet()
          : rules.columnMasking().keySet();
    }

    static Split around(Split model, DataSplit inner) {
      return new QueryAuthSplit(inner, ((QueryAuthSplit) model).authResult());
    }
  }

  /** The files of a bare data split, or those of a diff's later side. Other kinds have none. */
  public static List<DataFileMeta> laterFiles(Split split) {
    if (ReadInternals.INCREMENTAL_PARTITION.isOn(split)) {
      return ((IncrementalSplit) split).afterFiles();
    }
    return split instanceof DataSplit ? ((DataSplit) split).dataFiles() : Collections.emptyList();
  }

  /** The partition of a split that reads just one. */
  public static Optional<BinaryRow> partition(Split wrapped) {
    Split split = bare(wrapped);
    if (ReadInternals.INCREMENTAL_PARTITION.isOn(split)) {
      return Optional.of(ReadInternals.INCREMENTAL_PARTITION.call(split));
    }
    return split instanceof DataSplit
        ? Optional.of(((DataSplit) split).partition())
        : Optional.empty();
  }

  /**
   * The split in the envelope of Paimon 2.0, which we write ourselves on older releases. Empty for
   * a class that has no such form.
   */
  public static Optional<byte[]> envelope(Split split, boolean ofChainTable) {
    if (!split.getClass().getName().startsWith("org.apache.paimon.")) {
      return Optional.empty();
    }
    DataOutputSerializer out = new DataOutputSerializer(2048);
    try {
      if (ofChainTable
          && !ReadInternals.DATA_IS_FALLBACK.isOn(split)
          && (split instanceof DataSplit || ReadInternals.CHAIN_SPLIT.isOn(split))) {
        // A stream of a chain table does not mark its splits, yet Paimon reads them with the delta
        // branch.
        header(FALLBACK, out);
        out.writeBoolean(true);
      }
      write(split, out);
    } catch (IOException e) {
      if (String.valueOf(e.getMessage()).startsWith(UNKNOWN_CLASS)) {
        return Optional.empty();
      }
      throw new UncheckedIOException(e);
    }
    return Optional.of(out.getCopyOfBuffer());
  }

  private static void write(Split split, DataOutputView out) throws IOException {
    if (ReadInternals.SERIALIZE_SPLIT.exists()) {
      ReadInternals.SERIALIZE_SPLIT.call(null, split, out);
    } else if (split.getClass() == DataSplit.class || ReadInternals.DATA_IS_FALLBACK.isOn(split)) {
      header(split.getClass() == DataSplit.class ? DATA : FALLBACK_DATA, out);
      ((DataSplit) split).serialize(out);
    } else if (ReadInternals.INCREMENTAL_PARTITION.isOn(split)) {
      header(INCREMENTAL, out);
      incremental((IncrementalSplit) split, out);
    } else if (ReadInternals.UNDER_INDEX.isOn(split)) {
      header(INDEXED, out);
      ((IndexedSplit) split).serialize(out);
    } else if (ReadInternals.CHAIN_SPLIT.isOn(split)) {
      header(CHAIN, out);
      ((ChainSplit) split).serialize(out);
    } else if (ReadInternals.UNDER_RULES.isOn(split)) {
      header(QUERY_AUTH, out);
      write(ReadInternals.UNDER_RULES.call(split), out);
      rules(((QueryAuthSplit) split).authResult(), out);
    } else if (ReadInternals.UNDER_MARK.isOn(split)) {
      header(FALLBACK, out);
      out.writeBoolean(isOfSecondBranch(split));
      write(ReadInternals.UNDER_MARK.call(split), out);
    } else {
      throw new IOException(UNKNOWN_CLASS);
    }
  }

  private static void header(int kind, DataOutputView out) throws IOException {
    out.write(MAGIC);
    out.writeInt(1);
    out.writeInt(kind);
  }

  private static void incremental(IncrementalSplit split, DataOutputView out) throws IOException {
    out.writeInt(1);
    out.writeLong(split.snapshotId());
    SerializationUtils.serializeBinaryRow(split.partition(), out);
    out.writeInt(split.bucket());
    out.writeInt(split.totalBuckets());
    files(split.beforeFiles(), split.beforeDeletionFiles(), out);
    files(split.afterFiles(), split.afterDeletionFiles(), out);
    out.writeBoolean(split.isStreaming());
  }

  private static void files(
      List<DataFileMeta> files, List<DeletionFile> deletions, DataOutputView out)
      throws IOException {
    new DataFileMetaSerializer().serializeList(files, out);
    DeletionFile.serializeList(out, deletions);
  }

  private static void rules(TableQueryAuthResult rules, DataOutputView out) throws IOException {
    out.writeBoolean(rules != null);
    if (rules == null) {
      return;
    }
    out.writeBoolean(rules.filter() != null);
    if (rules.filter() != null) {
      out.writeInt(rules.filter().size());
      for (String filter : rules.filter()) {
        text(filter, out);
      }
    }
    out.writeBoolean(rules.columnMasking() != null);
    if (rules.columnMasking() != null) {
      out.writeInt(rules.columnMasking().size());
      for (Map.Entry<String, String> mask : new TreeMap<>(rules.columnMasking()).entrySet()) {
        text(mask.getKey(), out);
        text(mask.getValue(), out);
      }
    }
  }

  private static void text(String text, DataOutputView out) throws IOException {
    byte[] bytes = text == null ? new byte[0] : text.getBytes(UTF_8);
    out.writeInt(text == null ? -1 : bytes.length);
    out.write(bytes);
  }
}
