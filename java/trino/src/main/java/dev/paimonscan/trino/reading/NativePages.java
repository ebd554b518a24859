package dev.paimonscan.trino.reading;

import dev.paimonscan.MemoryAccount;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanException;
import dev.paimonscan.trino.handles.ScanSplit;
import io.trino.spi.Page;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.predicate.TupleDomain;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A split that the library reads. No native batch outlives a call of {@link #next}. */
final class NativePages implements Pages, MemoryAccount {
  private final TaskScan task;
  private final DynamicFilter joins;
  private final MemoryContext memory;
  private final KillWatch killWatch;
  private final Optional<TopBar> topBar;
  private final Scan scan;

  private TupleDomain<ColumnHandle> joinKeys = TupleDomain.all();
  private boolean hasAllJoinKeys;
  private long reserved;

  /**
   * Trino's refusal of memory. It ends the query, so that no other reader tries without a limit.
   */
  private RuntimeException refusal;

  NativePages(
      TaskScan task,
      ScanSplit split,
      DynamicFilter joins,
      MemoryContext memory,
      KillWatch killWatch) {
    this.task = task;
    this.joins = joins;
    this.memory = memory;
    this.killWatch = killWatch;
    topBar = task.newTopBar();
    scan = charged(() -> task.open(split, this));
  }

  @Override
  public Page next() {
    takeJoinKeys();
    if (joinKeys.isNone()) {
      return null;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment struct = arena.allocate(ArrowArray.STRUCT_BYTES, Long.BYTES);
      try {
        if (!charged(() -> killWatch.next(scan, struct.address()))) {
          return null;
        }
        Page page = ArrowBlocks.page(new ArrowArray(struct), task.readType, task.columnTypes);
        topBar.flatMap(bar -> bar.after(page)).flatMap(task::hint).ifPresent(scan::addFilterHint);
        return page;
      } finally {
        Scan.releaseBatch(struct.address());
      }
    }
  }

  private void takeJoinKeys() {
    if (hasAllJoinKeys) {
      return;
    }
    hasAllJoinKeys = joins.isComplete();
    TupleDomain<ColumnHandle> latest = joins.getCurrentPredicate();
    if (!latest.isNone() && !latest.equals(joinKeys)) {
      task.joinHint(latest).ifPresent(scan::addFilterHint);
    }
    joinKeys = latest;
  }

  private <T> T charged(Supplier<T> work) {
    try {
      return work.get();
    } catch (ScanException.Memory failure) {
      throw refusal == null ? failure : refusal;
    }
  }

  @Override
  public boolean reserve(long bytes) {
    try {
      memory.setBytes(reserved + bytes);
    } catch (RuntimeException overLimit) {
      refusal = overLimit;
      return false;
    }
    reserved += bytes;
    return true;
  }

  @Override
  public void release(long bytes) {
    reserved -= bytes;
    memory.setBytes(reserved);
  }

  @Override
  public Map<String, Long> metrics() {
    Map<String, Long> metrics = new HashMap<>(scan.metrics());
    metrics.remove("splits");
    metrics.put("nativeSplits", 1L);
    return metrics;
  }

  @Override
  public void close() {
    scan.close();
  }
}
