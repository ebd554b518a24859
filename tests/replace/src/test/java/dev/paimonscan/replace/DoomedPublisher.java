package dev.paimonscan.replace;

import dev.paimonscan.write.replace.StagedReplace;
import java.io.FileInputStream;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;

/**
 * A process that takes many replaces, each up to another step, and then waits to be killed. Its
 * arguments are a file of catalog options, and a {@code TABLE:TARGET:STEP} for each replace. At a
 * step of -1 it is the server that holds the replace.
 */
final class DoomedPublisher {
  static final String READY = "all replaces are waiting";

  private DoomedPublisher() {}

  public static void main(String[] arguments) throws Exception {
    Properties stored = new Properties();
    try (InputStream in = new FileInputStream(arguments[0])) {
      stored.load(in);
    }
    Map<String, String> options = new HashMap<>();
    stored.forEach((key, value) -> options.put((String) key, (String) value));
    Catalog catalog = Steps.catalog(options);
    for (int i = 1; i < arguments.length; i++) {
      String[] words = arguments[i].split(":");
      StagedReplace replace =
          Target.valueOf(words[1]).stage(catalog, Identifier.create("db", words[0]));
      int[] left = {Integer.parseInt(words[2])};
      CompletableFuture<Void> arrived = new CompletableFuture<>();
      Thread publisher =
          new Thread(
              () -> {
                try {
                  Steps.watch(step -> waitAt(left[0]-- == 0, arrived), replace::publish);
                  arrived.completeExceptionally(new IllegalStateException("too few steps"));
                } catch (Exception e) {
                  arrived.completeExceptionally(e);
                }
              });
      publisher.setDaemon(true);
      publisher.start();
      if (!words[2].equals("-1")) {
        arrived.get();
      }
    }
    System.out.println(READY);
    // It ends by itself only if the test is gone.
    System.in.read();
  }

  private static void waitAt(boolean here, CompletableFuture<Void> arrived) {
    while (here) {
      arrived.complete(null);
      LockSupport.park();
    }
  }
}
