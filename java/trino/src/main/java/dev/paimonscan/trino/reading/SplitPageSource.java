package dev.paimonscan.trino.reading;

import dev.paimonscan.ScanException;
import dev.paimonscan.table.internal.engines.ColumnarRead;
import dev.paimonscan.trino.Failure;
import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.handles.ScanSplit;
import dev.paimonscan.trino.types.Fields;
import io.airlift.units.Duration;
import io.trino.plugin.base.metrics.DurationTiming;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metric;
import io.trino.spi.metrics.Metrics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Reads one split. If the library fails before the first row, Paimon's reader starts again. */
final class SplitPageSource implements ConnectorPageSource {
  /** Trino asks for metrics after every page, and the library's take a while to collect. */
  private static final long METRICS_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final TaskScan scan;
  private final ScanSplit split;
  private final DynamicFilter joins;
  private final MemoryContext memory;
  private final KillWatch killWatch;

  /** For each of Trino's columns, the way to it through the read type. */
  private final List<int[]> positions;

  private Pages pages;
  private boolean hasReturnedRows;
  private boolean finished;
  private long readNanos;
  private long metricsReadAtNanos;
  private Map<String, Long> metrics = Map.of();

  SplitPageSource(
      TaskScan scan,
      ScanSplit split,
      List<Column> columns,
      DynamicFilter joins,
      MemoryContext memory,
      KillWatch killWatch) {
    this.scan = scan;
    this.split = split;
    this.joins = joins;
    this.memory = memory;
    this.killWatch = killWatch;
    positions =
        columns.stream().map(column -> Fields.positionsOf(scan.readType, column.path())).toList();
  }

  @Override
  public SourcePage getNextSourcePage() {
    if (finished) {
      return null;
    }
    long start = System.nanoTime();
    try (ThreadContextClassLoader loader =
        new ThreadContextClassLoader(getClass().getClassLoader())) {
      Page page = Failure.PAIMON_READ_ERROR.guard("read " + scan.setup.table(), this::next);
      if (page == null) {
        close();
        return null;
      }
      hasReturnedRows = true;
      return page.getPositionCount() == 0 ? null : SourcePage.create(project(page));
    } finally {
      readNanos += System.nanoTime() - start;
      if (pages != null && readNanos - metricsReadAtNanos > METRICS_PAUSE_NANOS) {
        metricsReadAtNanos = readNanos;
        metrics = pages.metrics();
      }
    }
  }

  private Page next() throws IOException, ClassNotFoundException {
    if (pages == null && (scan.setup.library().isEmpty() || split.forLibrary().length == 0)) {
      return fallBack(scan.setup.whyNotNative().orElse("its kind of split has no native form"));
    }
    try {
      if (pages == null) {
        pages = new NativePages(scan, split, joins, memory, killWatch);
      }
      return pages.next();
    } catch (ScanException failure) {
      Optional<String> reason = ColumnarRead.fallbackReason(failure);
      if (hasReturnedRows || reason.isEmpty() || split.forPaimon().length == 0) {
        throw failure;
      }
      return fallBack(reason.get());
    }
  }

  private Page fallBack(String reason) throws IOException, ClassNotFoundException {
    if (split.forPaimon().length == 0) {
      throw new ScanException.Unsupported(reason);
    }
    if (pages != null) {
      pages.close();
    }
    ColumnarRead.recordFallback(scan.setup.table(), reason);
    pages = new PaimonPages(scan, split, memory);
    return pages.next();
  }

  private Page project(Page page) {
    Block[] blocks = new Block[positions.size()];
    for (int i = 0; i < blocks.length; i++) {
      int[] way = positions.get(i);
      blocks[i] = page.getBlock(way[0]);
      for (int step = 1; step < way.length; step++) {
        blocks[i] = RowBlock.getRowFieldsFromBlock(blocks[i]).get(way[step]);
      }
    }
    return new Page(page.getPositionCount(), blocks);
  }

  @Override
  public long getCompletedBytes() {
    return metrics.getOrDefault("bytesRead", 0L);
  }

  @Override
  public long getReadTimeNanos() {
    return readNanos;
  }

  @Override
  public Metrics getMetrics() {
    Map<String, Metric<?>> shown = new HashMap<>();
    metrics.forEach(
        (name, value) -> {
          // Trino adds up the splits' metrics, which means nothing for a peak.
          if (value != 0 && !name.startsWith("peak")) {
            boolean isTime = name.endsWith("Nanos");
            shown.put(
                name.replace("Nanos", "Time"),
                isTime
                    ? new DurationTiming(new Duration(value, TimeUnit.NANOSECONDS))
                    : new LongCount(value));
          }
        });
    return new Metrics(shown);
  }

  @Override
  public boolean isFinished() {
    return finished;
  }

  @Override
  public void close() {
    finished = true;
    try (ThreadContextClassLoader loader =
            new ThreadContextClassLoader(getClass().getClassLoader());
        Pages last = pages) {
      pages = null;
      if (last != null) {
        metrics = last.metrics();
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
