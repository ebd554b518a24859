package dev.paimonscan.spark;

import dev.paimonscan.MemoryAccount;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;

/** Charges a scan's memory to its task: off the heap where Spark has such a pool, else on it. */
final class TaskMemory extends MemoryConsumer implements MemoryAccount {
  private static final long LEAST_BUDGET = 16 << 20;
  private static final long MOST_BUDGET = 1 << 30;

  TaskMemory(TaskContext task) {
    super(task.taskMemoryManager(), task.taskMemoryManager().getTungstenMemoryMode());
  }

  /**
   * Half of a task's share of the memory that caches cannot take, so that the two scans of a join
   * both fit. A merge that needs more spills.
   */
  static long budget() {
    SparkEnv spark = SparkEnv.get();
    MemoryManager pools = spark.memoryManager();
    long pool =
        pools.tungstenMemoryMode() == MemoryMode.OFF_HEAP
            ? pools.maxOffHeapStorageMemory() + pools.offHeapExecutionMemoryUsed()
            : pools.maxOnHeapStorageMemory() + pools.onHeapExecutionMemoryUsed();
    double forExecution = 1 - spark.conf().getDouble("spark.memory.storageFraction", 0.5);
    int tasks =
        spark.conf().getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
    long share = (long) (pool * forExecution / tasks / 2);
    return Math.max(LEAST_BUDGET, Math.min(MOST_BUDGET, share));
  }

  @Override
  public boolean reserve(long bytes) {
    long granted = acquireMemory(bytes);
    if (granted < bytes) {
      freeMemory(granted);
    }
    return granted >= bytes;
  }

  @Override
  public void release(long bytes) {
    freeMemory(bytes);
  }

  /** A scan spills when its own budget says so. */
  @Override
  public long spill(long bytes, MemoryConsumer trigger) {
    return 0;
  }
}
