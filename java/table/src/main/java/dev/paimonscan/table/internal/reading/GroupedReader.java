package dev.paimonscan.table.internal.reading;

import dev.paimonscan.ScanException;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.descriptor.SplitBytes;
import dev.paimonscan.table.internal.planning.SplitKinds;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.source.Split;

/**
 * Reads a list of splits in native scans of a bounded size, each opened when it is reached. A split
 * holds the statistics of every column of every file, so all of them may be a gigabyte.
 */
final class GroupedReader implements RecordReader<InternalRow> {
  /** A group ends with the split that reaches this size, which doubles for each group. */
  private static final int FIRST_BYTES = 256 << 10;

  private static final int MOST_BYTES = 8 << 20;

  private final TableParts parts;
  private final BiFunction<List<Split>, List<byte[]>, NativeReader> opener;
  private final long limit;
  private final List<Split> waiting;
  private int groupBytes = FIRST_BYTES;
  private long rowsRead;
  private boolean ended;
  private volatile NativeReader current;
  private volatile boolean closed;

  /**
   * Throws if any split cannot be read: {@code checker} throws as {@code opener} would. Both take
   * splits and their bytes. No more than {@code limit} rows are returned.
   */
  GroupedReader(
      List<Split> splits,
      TableParts parts,
      BiConsumer<List<Split>, List<byte[]>> checker,
      BiFunction<List<Split>, List<byte[]>, NativeReader> opener,
      long limit) {
    this.parts = parts;
    this.opener = opener;
    this.limit = limit;
    List<byte[]> first = take(splits, groupBytes);
    waiting = new ArrayList<>(splits.subList(first.size(), splits.size()));
    if (!waiting.isEmpty()) {
      SplitKinds kinds = new SplitKinds(parts);
      splits.subList(0, first.size()).forEach(kinds::isNew);
      List<Split> unchecked = waiting.stream().filter(kinds::isNew).collect(Collectors.toList());
      for (int done = 0; done < unchecked.size(); ) {
        List<byte[]> group = take(unchecked.subList(done, unchecked.size()), MOST_BYTES);
        checker.accept(unchecked.subList(done, done + group.size()), group);
        done += group.size();
      }
    }
    current = opener.apply(splits.subList(0, first.size()), first);
  }

  /** The first of the splits, serialized. */
  private List<byte[]> take(List<Split> splits, int enoughBytes) {
    List<byte[]> group = new ArrayList<>();
    long bytes = 0;
    for (Iterator<Split> rest = splits.iterator(); bytes < enoughBytes && rest.hasNext(); ) {
      byte[] split = SplitBytes.of(rest.next(), parts);
      group.add(split);
      bytes += split.length;
    }
    return group;
  }

  @Override
  public RecordIterator<InternalRow> readBatch() {
    while (!ended) {
      NativeReader reader = current;
      long before = reader.rowsRead();
      RecordIterator<InternalRow> batch =
          rowsRead < limit ? reader.readBatch(limit - rowsRead) : null;
      rowsRead += reader.rowsRead() - before;
      if (batch != null) {
        return batch;
      }
      if (rowsRead < limit && !waiting.isEmpty()) {
        openNext();
      } else {
        ended = true;
      }
    }
    return null;
  }

  private void openNext() {
    current.close();
    groupBytes = Math.min(2 * groupBytes, MOST_BYTES);
    List<byte[]> group = take(waiting, groupBytes);
    current = opener.apply(waiting.subList(0, group.size()), group);
    // Only now, so that a call after a failure does not pass over the group.
    waiting.subList(0, group.size()).clear();
    if (closed) {
      current.close();
      throw new ScanException.Cancelled("the reader was closed");
    }
  }

  long rowsRead() {
    return rowsRead;
  }

  @Override
  public void close() {
    closed = true;
    current.close();
  }
}
