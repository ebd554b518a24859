package dev.paimonscan.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonList;

import dev.paimonscan.Descriptor;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.internal.Native;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;

/**
 * Ends while one scan is half read, and another waits for a store that never answers. Its arguments
 * are {@link LoaderTest}'s folder, and "return" or "exit".
 */
final class LeavingHost {
  private LeavingHost() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Paths.get(arguments[0]);
    ServerSocket store = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    store.setSoTimeout(300_000);
    Map<String, String> storage = new HashMap<>();
    storage.put("s3.endpoint", "http://127.0.0.1:" + store.getLocalPort());
    storage.put("s3.path.style.access", "true");
    storage.put("s3.access-key", "key");
    storage.put("s3.secret-key", "secret");

    Descriptor descriptor =
        Descriptor.parse(new String(Files.readAllBytes(folder.resolve("descriptor.json")), UTF_8));
    ScanOptions options = ScanOptions.defaults().withBatchRows(1);
    Scan local =
        descriptor.open(
            singletonList(Files.readAllBytes(folder.resolve("local-split"))), storage, options);
    Scan remote =
        descriptor.open(singletonList(Files.readAllBytes(folder.resolve("remote-split"))), storage);
    long array = allocateArray();
    local.next(array);
    Thread waiting = new Thread(() -> remote.next(array));
    waiting.setDaemon(true);
    waiting.start();
    store.accept();

    System.out.println("leaving with " + Native.openHandles() + " handles");
    if (arguments[1].equals("exit")) {
      System.exit(0);
    }
  }

  private static long allocateArray() throws Exception {
    Class<?> unsafe = Class.forName("sun.misc.Unsafe");
    Field instance = unsafe.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    return (Long) unsafe.getMethod("allocateMemory", long.class).invoke(instance.get(null), 80L);
  }
}
