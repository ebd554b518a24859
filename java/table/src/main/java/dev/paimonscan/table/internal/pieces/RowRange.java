package dev.paimonscan.table.internal.pieces;

import dev.paimonscan.compat.SplitLayouts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.mergetree.compact.ConcatRecordReader;
import org.apache.paimon.reader.FileRecordIterator;
import org.apache.paimon.reader.ReaderSupplier;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;

/** The rows that Paimon's reader returns from a range of positions in one file. */
public final class RowRange implements RecordReader<InternalRow> {
  private final RecordReader<InternalRow> file;
  private final long from;
  private final long to;
  private boolean isPast;

  private RowRange(RecordReader<InternalRow> file, long from, long to) {
    this.file = file;
    this.from = from;
    this.to = to;
  }

  /** The rows of a piece that is bounded by positions. */
  public static RecordReader<InternalRow> read(Piece piece, TableRead read) throws IOException {
    int first = piece.from == null ? 0 : piece.from.file;
    int last = piece.to == null ? piece.data().dataFiles().size() - 1 : piece.to.file;
    List<ReaderSupplier<InternalRow>> files = new ArrayList<>();
    for (int file = first; file <= last; file++) {
      long from = piece.from != null && file == first ? piece.from.row : 0;
      long to = piece.to != null && file == last ? piece.to.row : Long.MAX_VALUE;
      Split alone = SplitLayouts.underRulesOf(piece.whole, onlyFile(piece.data(), file));
      files.add(() -> new RowRange(read.createReader(alone), from, to));
    }
    return ConcatRecordReader.create(files);
  }

  private static DataSplit onlyFile(DataSplit split, int file) {
    DataSplit.Builder alone =
        DataSplit.builder()
            .withSnapshot(split.snapshotId())
            .withPartition(split.partition())
            .withBucket(split.bucket())
            .withBucketPath(split.bucketPath())
            .withTotalBuckets(split.totalBuckets())
            .withDataFiles(split.dataFiles().subList(file, file + 1))
            .rawConvertible(split.rawConvertible());
    split
        .deletionFiles()
        .ifPresent(all -> alone.withDataDeletionFiles(all.subList(file, file + 1)));
    return alone.build();
  }

  @Override
  public RecordIterator<InternalRow> readBatch() throws IOException {
    FileRecordIterator<InternalRow> batch =
        isPast ? null : (FileRecordIterator<InternalRow>) file.readBatch();
    return batch == null
        ? null
        : batch.filter(
            row -> {
              isPast = batch.returnedPosition() >= to;
              return !isPast && batch.returnedPosition() >= from;
            });
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
