import dev.paimonscan.Descriptor;
import dev.paimonscan.Scan;
import java.io.File;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Reads a saved plan with the facade alone, and prints the sorted values of its first column, which
 * must be an INT with no NULL. It is Java 8, so that it runs wherever the facade must.
 */
public final class FacadeScan {
  // The layout of struct ArrowArray on a 64-bit platform.
  private static final long LENGTH = 0;
  private static final long BUFFERS = 40;
  private static final long CHILDREN = 48;
  private static final long SIZE = 80;

  private FacadeScan() {}

  /** The one argument is a folder that {@code paimon-scan plan} wrote. */
  public static void main(String[] args) throws Exception {
    List<byte[]> splits = new ArrayList<>();
    for (File split : new File(args[0]).listFiles((folder, name) -> name.startsWith("split-"))) {
      splits.add(Files.readAllBytes(split.toPath()));
    }
    byte[] json = Files.readAllBytes(new File(args[0], "descriptor.json").toPath());

    List<Long> values = new ArrayList<>();
    try (Descriptor descriptor = Descriptor.parse(new String(json, StandardCharsets.UTF_8));
        Scan scan = descriptor.open(splits, Collections.emptyMap())) {
      // Java cannot call a batch's release callback, so the batches last until the process ends.
      long batch = unsafe("allocateMemory", SIZE);
      while (scan.next(batch)) {
        long column = unsafe("getLong", unsafe("getLong", batch + CHILDREN));
        long data = unsafe("getLong", unsafe("getLong", column + BUFFERS) + Long.BYTES);
        for (long row = 0; row < unsafe("getLong", batch + LENGTH); row++) {
          values.add(unsafe("getInt", data + row * Integer.BYTES));
        }
      }
    }
    Collections.sort(values);
    System.out.printf(
        "Java %s on %s read %s%n",
        System.getProperty("java.specification.version"), System.getProperty("os.arch"), values);
  }

  private static long unsafe(String method, long argument) throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Object result = type.getMethod(method, long.class).invoke(instance.get(null), argument);
    return ((Number) result).longValue();
  }
}
