package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.ScanHost;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import javax.security.auth.Subject;
import javax.security.auth.x500.X500Principal;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTableFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableHostTest {
  private static final int THREADS = 3;

  /** The subject and the classloader of each read. */
  private static final List<List<Object>> SEEN = Collections.synchronizedList(new ArrayList<>());

  private static final Set<Thread> READERS = ConcurrentHashMap.newKeySet();
  private static final Phaser TOGETHER = new Phaser(THREADS);

  @TempDir File folder;
  private ScanHost host;

  @BeforeEach
  void createHost() throws Exception {
    TableSchema schema = new Warehouse(folder).create("t").schema();
    host =
        TableHost.of(
            FileStoreTableFactory.create(new Watched(), new Path(folder.getPath()), schema));
    Files.write(folder.toPath().resolve("file"), new byte[] {0, 1, 2});
    READERS.clear();
  }

  /** Reads a byte on each of three threads. */
  private Void read(String file) throws IOException {
    List<ScanHost.Range> ranges = new ArrayList<>();
    while (ranges.size() < THREADS) {
      ranges.add(new ScanHost.Range(folder + "/" + file, ranges.size(), 1));
    }
    host.read(ranges);
    ranges.forEach(range -> assertEquals(range.offset(), range.buffer()[0]));
    return null;
  }

  @Test
  @SuppressWarnings({"deprecation", "removal"}) // Java 8 has no other way to set a subject.
  void everyThreadReadsAsItsPresentCaller() throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    try {
      for (int call = 0; call < 30; call++) {
        Subject user = new Subject();
        user.getPrincipals().add(new X500Principal("CN=user" + call));
        ClassLoader loader = new ClassLoader(own) {};
        thread.setContextClassLoader(loader);
        SEEN.clear();
        Subject.doAs(user, (PrivilegedExceptionAction<Void>) () -> read("file"));
        assertEquals(Collections.nCopies(THREADS, Arrays.asList(user, loader)), SEEN);
        SEEN.clear();
        read("file");
        assertEquals(Collections.nCopies(THREADS, Arrays.asList(null, loader)), SEEN);
      }
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  @Test
  void threadsServeManyCallsAndEndWhenIdle() throws Exception {
    int calls = 200;
    for (int call = 0; call < calls; call++) {
      read("file");
    }
    READERS.remove(Thread.currentThread());
    assertTrue(READERS.size() < calls / 4, READERS.size() + " threads");
    for (Thread reader : READERS) {
      reader.join(60_000);
      assertFalse(reader.isAlive());
    }
  }

  @Test
  void aFailureKeepsItsType() {
    assertThrowsExactly(FileNotFoundException.class, () -> read("lost"));
  }

  private static final class Watched extends LocalFileIO {
    private static final long serialVersionUID = 1L;

    @Override
    public SeekableInputStream newInputStream(Path path) throws IOException {
      try {
        READERS.add(Thread.currentThread());
        SEEN.add(Arrays.asList(current(), Thread.currentThread().getContextClassLoader()));
      } catch (ReflectiveOperationException e) {
        throw new IOException(e);
      } finally {
        TOGETHER.arriveAndAwaitAdvance();
      }
      return super.newInputStream(path);
    }

    @SuppressWarnings({"deprecation", "removal"})
    private static Object current() throws ReflectiveOperationException {
      try {
        return Subject.class.getMethod("current").invoke(null);
      } catch (NoSuchMethodException olderJdk) {
        return Subject.getSubject(java.security.AccessController.getContext());
      }
    }
  }
}
