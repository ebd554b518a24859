package dev.paimonscan.internal;

import dev.paimonscan.ScanException;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Locale;

/**
 * Loads the native library: one copy in the process, however many classloaders load this class.
 *
 * <p>The JVM lets only one classloader load a file. So each first loads its own copy of a shim that
 * has no code and only names the library as a dependency. That succeeds if the library is in the
 * process already, and the JVM then finds its methods through the shim.
 */
public final class Library {
  private static final String VERSION = "0.1.0";
  private static final String INSTALLED_PROPERTY = "paimonscan.library";
  private static final String FOLDER_PROPERTY = "paimonscan.tmpdir";
  private static final String CAP_PROPERTY = "paimonscan.memory.limit";

  /** Kept, so that every call reports the real cause. */
  private static final Throwable FAILURE = tryLoad();

  private Library() {}

  /** Returns once the library is loaded, or throws {@link ScanException.Unavailable}. */
  public static void load() {
    if (FAILURE != null) {
      ScanException unavailable =
          new ScanException.Unavailable("paimon-scan's native library did not load: " + FAILURE);
      unavailable.initCause(FAILURE);
      throw unavailable;
    }
  }

  private static Throwable tryLoad() {
    try {
      // A string literal is one object for all classloaders.
      synchronized ("dev.paimonscan.internal.Library") {
        if (!joinLoadedLibrary()) {
          String installed = System.getProperty(INSTALLED_PROPERTY, "");
          if (installed.isEmpty()) {
            loadFromJar("libpaimon_scan.so");
          } else {
            System.load(new File(installed).getAbsolutePath());
          }
        }
      }
      if (!Native.version().equals(VERSION)) {
        return new UnsatisfiedLinkError("it is version " + Native.version() + ", not " + VERSION);
      }
      String cap = System.getProperty(CAP_PROPERTY, "");
      if (!cap.isEmpty()) {
        if (!cap.matches("[1-9]\\d{0,17}")) {
          return new IllegalArgumentException(CAP_PROPERTY + " must be a number of bytes");
        }
        Memory.setProcessLimit(Long.parseLong(cap));
      }
      return null;
    } catch (IOException | LinkageError | RuntimeException failure) {
      return failure;
    }
  }

  private static boolean joinLoadedLibrary() {
    try {
      loadFromJar("libpaimon_scan_shim.so");
      return true;
    } catch (IOException | UnsatisfiedLinkError notLoadedYet) {
      return false;
    }
  }

  private static void loadFromJar(String name) throws IOException {
    String resource = "/dev/paimonscan/natives/" + platform() + "/" + name;
    try (InputStream in = Library.class.getResourceAsStream(resource)) {
      if (in == null) {
        throw new FileNotFoundException(
            "the jar has no " + resource + "; name a library with -D" + INSTALLED_PROPERTY);
      }
      String folder = System.getProperty(FOLDER_PROPERTY, System.getProperty("java.io.tmpdir"));
      File copy = Files.createTempFile(Paths.get(folder), "paimon-scan-", ".so").toFile();
      try {
        // A stream, since a channel fails on a thread that happens to be interrupted.
        try (OutputStream out = new FileOutputStream(copy)) {
          byte[] buffer = new byte[1 << 16];
          for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
            out.write(buffer, 0, length);
          }
        }
        System.load(copy.getAbsolutePath());
      } finally {
        if (!copy.delete()) {
          copy.deleteOnExit();
        }
      }
    }
  }

  /** As {@code uname} spells it. */
  private static String platform() {
    String arch = System.getProperty("os.arch");
    return System.getProperty("os.name").toLowerCase(Locale.ROOT)
        + "-"
        + (arch.equals("amd64") ? "x86_64" : arch);
  }
}
