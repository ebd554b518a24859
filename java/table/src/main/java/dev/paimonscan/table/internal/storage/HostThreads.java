package dev.paimonscan.table.internal.storage;

import dev.paimonscan.ScanHost.Range;
import dev.paimonscan.compat.Subjects;
import dev.paimonscan.table.TableHost;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that help a {@link TableHost}'s caller to read several ranges at once. */
public final class HostThreads {
  /** How many threads read for one call, the caller among them. */
  private static final int MOST_READERS = 8;

  /** A thread keeps a plug-in's classloader alive, so it ends soon after the last read. */
  private static final long IDLE_SECONDS = 1;

  /** It has no queue, so a slow store holds up only the calls that read from it. */
  private static final ExecutorService POOL =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          HostThreads::newThread);

  public interface Reader {
    void fill(Range range) throws IOException;
  }

  private HostThreads() {}

  /** Returns when all the ranges are filled, or throws the failure of one. */
  public static void readAll(List<Range> ranges, Reader reader) throws IOException {
    Queue<Range> waiting = new ConcurrentLinkedQueue<>(ranges);
    List<Future<Void>> helpers = new ArrayList<>();
    try {
      while (helpers.size() + 1 < Math.min(ranges.size(), MOST_READERS)) {
        helpers.add(POOL.submit(asCaller(() -> drain(waiting, reader))));
      }
      drain(waiting, reader);
      for (Future<Void> helper : helpers) {
        helper.get();
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException) {
        throw (RuntimeException) e.getCause();
      }
      throw e.getCause() instanceof IOException
          ? (IOException) e.getCause()
          : new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while reading");
    } finally {
      waiting.clear();
    }
  }

  private static Void drain(Queue<Range> waiting, Reader reader) throws IOException {
    for (Range range = waiting.poll(); range != null; range = waiting.poll()) {
      reader.fill(range);
    }
    return null;
  }

  /** A {@code FileIO} finds its plug-ins by the classloader, and Hadoop's user in the subject. */
  private static Callable<Void> asCaller(Callable<Void> work) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    Callable<Void> asSubject = Subjects.asCaller(work);
    return () -> {
      Thread.currentThread().setContextClassLoader(loader);
      try {
        return asSubject.call();
      } finally {
        Thread.currentThread().setContextClassLoader(null);
      }
    };
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "paimon-scan-host-io");
    thread.setDaemon(true);
    return thread;
  }
}
