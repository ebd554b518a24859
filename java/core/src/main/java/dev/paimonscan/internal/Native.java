package dev.paimonscan.internal;

import dev.paimonscan.ScanHost;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The library's entry points, which {@code native/ffi/jvm.rs} defines. Call those that take an id
 * through a {@link Handle}. JSON is passed as UTF-8, since it can be long and Java encodes it
 * faster than JNI does.
 */
public final class Native {
  private Native() {}

  /** Storage options as the library takes them: each key, and then its value. */
  public static String[] keysAndValues(Map<String, String> options) {
    List<String> texts = new ArrayList<>();
    options.forEach(
        (key, value) -> {
          // Hadoop's configurations hold null for an option that is not set.
          if (value != null) {
            texts.add(key);
            texts.add(value);
          }
        });
    return texts.toArray(new String[0]);
  }

  static native String version();

  public static native long parse(byte[] descriptor);

  public static native void check(long descriptor, byte[] split, String[] storageOptions);

  /** {@code account} is a key of {@link Memory}. {@code hostAccess} is null with no host. */
  public static native long open(
      long descriptor,
      byte[][] splits,
      String[] storageOptions,
      ScanSettings settings,
      long account,
      ScanHost.FileAccess hostAccess);

  public static native void exportSchema(long descriptorOrScan, long address);

  public static native boolean next(long scan, long address);

  public static native void releaseBatch(long address);

  public static native void releaseSchema(long address);

  public static native void addFilterHint(long scan, byte[] json);

  public static native void cancel(long scan);

  public static native String[] metricNames();

  /** The values, in the order of {@link #metricNames}. */
  public static native long[] metrics(long scan);

  static native void close(long descriptorOrScan);

  /** How many descriptors and scans are open in the whole process. */
  public static native long openHandles();
}
