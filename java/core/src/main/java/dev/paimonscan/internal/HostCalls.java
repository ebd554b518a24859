package dev.paimonscan.internal;

import dev.paimonscan.ScanException;
import dev.paimonscan.ScanHost;
import dev.paimonscan.ScanHost.Credentials;
import dev.paimonscan.ScanHost.Entry;
import dev.paimonscan.ScanHost.Range;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * Passes the library's calls on to a {@link ScanHost}. The host is found through the calling
 * thread, so native code keeps no reference to it. {@code native/ffi/host.rs} calls the methods
 * that are not public.
 */
public final class HostCalls {
  private static final ThreadLocal<HostCalls> CURRENT = new ThreadLocal<>();

  private final ScanHost host;
  private Throwable failure;

  private HostCalls(ScanHost host) {
    this.host = host;
  }

  /** Makes a native call that may ask {@code host}, and keeps the host's failure as its cause. */
  public static <T> T serving(ScanHost host, Supplier<T> call) {
    if (host == null) {
      return call.get();
    }
    HostCalls outer = CURRENT.get();
    HostCalls calls = new HostCalls(host);
    CURRENT.set(calls);
    try {
      return call.get();
    } catch (ScanException e) {
      if (calls.failure != null && e.getMessage().contains(calls.failure.toString())) {
        e.addSuppressed(calls.failure);
      }
      throw e;
    } finally {
      CURRENT.set(outer);
    }
  }

  /** Null if the scan's own storage options will do. */
  static Credentials credentials(String path, boolean refused) throws IOException {
    return CURRENT.get().host.credentials(path, refused).orElse(null);
  }

  static String[] options(Credentials credentials) {
    return Native.keysAndValues(credentials.options());
  }

  static void read(Range[] ranges) throws IOException {
    // The host may sort or empty its list, and the library needs the ranges in their order.
    CURRENT.get().host.read(new ArrayList<>(Arrays.asList(ranges)));
  }

  static void noteFallback(String reason) {
    CURRENT.get().host.noteFallback(reason);
  }

  static long size(String path) throws IOException {
    return CURRENT.get().host.size(path);
  }

  static Entry[] list(String folder) throws IOException {
    return CURRENT.get().host.list(folder).toArray(new Entry[0]);
  }

  /** Takes note of what one of the methods above threw, and describes it. */
  static String failed(Throwable failure) {
    CURRENT.get().failure = failure;
    return failure.toString();
  }
}
