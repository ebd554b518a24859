package dev.paimonscan.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paimonscan.Descriptor;
import dev.paimonscan.MemoryAccount;
import dev.paimonscan.ProcessMemory;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanException;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.internal.HeapBatch;
import dev.paimonscan.internal.Native;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A server that runs tiny scans on 16 threads, and ends most of them badly. After each tenth it
 * prints what the process holds. Its arguments are a folder with {@code descriptor.json}, {@code
 * sound.split} and {@code lost.split}; the rows of the sound split; and the number of scans. The
 * descriptor reads one INT and one STRING column. It returns from {@code main} with a scan open.
 */
final class BusyHost implements MemoryAccount {
  private static final int THREADS = 16;
  private static final ScanOptions SMALL = ScanOptions.defaults().withBatchRows(4);

  private final ExecutorService closers = pool(2);
  private final AtomicLong charged = new AtomicLong();
  private final String json;
  private final Descriptor shared;
  private final byte[] sound;
  private final byte[] lost;
  private final int rows;

  private BusyHost(String folder, int rows) throws Exception {
    json = new String(Files.readAllBytes(Paths.get(folder, "descriptor.json")), UTF_8);
    shared = Descriptor.parse(json);
    sound = Files.readAllBytes(Paths.get(folder, "sound.split"));
    lost = Files.readAllBytes(Paths.get(folder, "lost.split"));
    this.rows = rows;
  }

  public static void main(String[] arguments) throws Exception {
    BusyHost host = new BusyHost(arguments[0], Integer.parseInt(arguments[1]));
    ExecutorService workers = pool(THREADS);
    try {
      for (int tenth = 1; tenth <= 10; tenth++) {
        host.run(workers, Integer.parseInt(arguments[2]) / 10);
        System.out.printf(
            "resident-KiB %s threads %s descriptors %d handles %d reserved %d charged %d%n",
            status("VmRSS"),
            status("Threads"),
            new File("/proc/self/fd").list().length,
            Native.openHandles(),
            ProcessMemory.used(),
            host.charged.get());
      }
    } finally {
      workers.shutdown();
      host.closers.shutdown();
    }
    new HeapBatch(open(host.shared, host.sound, SMALL), 2).fill();
  }

  private void run(ExecutorService workers, int scans) throws Exception {
    AtomicInteger left = new AtomicInteger(scans);
    Callable<Void> work =
        () -> {
          for (int number; (number = left.getAndDecrement()) > 0; ) {
            scan(number);
          }
          return null;
        };
    for (Future<Void> worker : workers.invokeAll(Collections.nCopies(THREADS, work))) {
      worker.get();
    }
  }

  private void scan(int number) throws Exception {
    ScanOptions options = number % 3 == 0 ? SMALL.withMemoryAccount(this) : SMALL;
    switch (number % 8) {
      case 0:
        try (Scan scan = open(shared, sound, options)) {
          new HeapBatch(scan, 2).fill();
          scan.cancel();
          expect(ScanException.Cancelled.class, () -> count(scan));
        }
        break;
      case 1:
        try (Scan scan = open(shared, lost, options)) {
          expect(ScanException.NotFound.class, () -> count(scan));
        }
        break;
      case 2:
        try (Scan scan = open(shared, sound, options.withMemoryBytes(100))) {
          expect(ScanException.Memory.class, () -> count(scan));
        }
        break;
      case 3:
        expect(ScanException.Invalid.class, () -> open(shared, new byte[9], options));
        break;
      case 4:
        closeFromAnotherThread(open(shared, sound, options));
        break;
      case 5:
        try (Descriptor own = Descriptor.parse(json)) {
          readAndCloseTwice(open(own, sound, options));
        }
        break;
      case 6:
        // So small a budget merges in stages.
        readAndCloseTwice(open(shared, sound, options.withMemoryBytes(1 << 20)));
        break;
      default:
        readAndCloseTwice(open(shared, sound, options));
    }
  }

  private void readAndCloseTwice(Scan scan) {
    requireAllRows(count(scan));
    scan.close();
    scan.close();
  }

  private void closeFromAnotherThread(Scan scan) throws Exception {
    Future<?> closing = closers.submit(scan::close);
    try {
      requireAllRows(count(scan));
    } catch (ScanException.Cancelled | ScanException.Invalid closed) {
      scan.close();
    }
    closing.get();
  }

  private void requireAllRows(int found) {
    if (found != rows) {
      throw new AssertionError(found + " rows, not " + rows);
    }
  }

  private static Scan open(Descriptor descriptor, byte[] split, ScanOptions options) {
    return descriptor.open(Collections.singletonList(split), Collections.emptyMap(), options);
  }

  private static int count(Scan scan) {
    HeapBatch batch = new HeapBatch(scan, 2);
    int all = 0;
    for (int filled; (filled = batch.fill()) >= 0; ) {
      all += filled;
    }
    return all;
  }

  private static void expect(Class<? extends ScanException> type, Runnable action) {
    try {
      action.run();
    } catch (ScanException failure) {
      if (type.isInstance(failure)) {
        return;
      }
      throw failure;
    }
    throw new AssertionError("there was no " + type);
  }

  private static ExecutorService pool(int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(threads, threads, 0, TimeUnit.DAYS, new LinkedBlockingQueue<>());
    pool.prestartAllCoreThreads();
    return pool;
  }

  private static String status(String field) throws Exception {
    String status = new String(Files.readAllBytes(Paths.get("/proc/self/status")), UTF_8);
    return status.replaceFirst("(?s).*\\n" + field + ":\\s*(\\d+).*", "$1");
  }

  @Override
  public boolean reserve(long bytes) {
    charged.addAndGet(bytes);
    return true;
  }

  @Override
  public void release(long bytes) {
    charged.addAndGet(-bytes);
  }
}
