package dev.paimonscan.internal;

import dev.paimonscan.ScanHost;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;

/**
 * Owns the id of a native object. Handles that were collected without being closed are freed when
 * the next one is created, since a cleaning thread would keep the classloader alive.
 */
public final class Handle {
  private static final ReferenceQueue<Handle> COLLECTED = new ReferenceQueue<>();
  private static final Set<Owner> OPEN = ConcurrentHashMap.newKeySet();

  private final Owner owner;
  private volatile ScanHost host;

  private Handle(long id, Runnable afterClose) {
    owner = new Owner(this, id, afterClose);
    OPEN.add(owner);
  }

  /** Loads the library if need be, and takes over the id that {@code creator} returns. */
  public static Handle create(LongSupplier creator) {
    return create(creator, () -> {});
  }

  /** {@code afterClose} runs once the native object is freed, unless it could not be created. */
  public static Handle create(LongSupplier creator, Runnable afterClose) {
    Library.load();
    for (Reference<?> lost = COLLECTED.poll(); lost != null; lost = COLLECTED.poll()) {
      ((Owner) lost).close();
    }
    Log.shareLevel();
    try {
      return new Handle(creator.getAsLong(), afterClose);
    } finally {
      Log.publish();
    }
  }

  /** Makes {@code host}, which may be null, answer the library during calls. */
  public Handle servedBy(ScanHost host) {
    this.host = host;
    return this;
  }

  /** Calls a native method with the id, and then logs the events that have gathered. */
  public <T> T call(LongFunction<T> method) {
    Log.shareLevel();
    try {
      return HostCalls.serving(host, () -> method.apply(owner.id));
    } finally {
      // Java 8's reachability fence: the handle must not be collected during the call.
      synchronized (this) {
      }
      Log.publish();
    }
  }

  public void run(LongConsumer method) {
    call(
        id -> {
          method.accept(id);
          return null;
        });
  }

  public void close() {
    run(id -> owner.close());
  }

  private static final class Owner extends PhantomReference<Handle> {
    final long id;
    private final Runnable afterClose;

    Owner(Handle handle, long id, Runnable afterClose) {
      super(handle, COLLECTED);
      this.id = id;
      this.afterClose = afterClose;
    }

    void close() {
      if (OPEN.remove(this)) {
        Native.close(id);
        afterClose.run();
      }
    }
  }
}
