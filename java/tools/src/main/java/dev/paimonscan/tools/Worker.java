package dev.paimonscan.tools;

import dev.paimonscan.Descriptor;
import dev.paimonscan.ScanException;
import dev.paimonscan.arrow.ScanArrowReader;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * The worker's half of {@code sample}: it takes a plan on standard input and reads it as Arrow
 * batches.
 */
public final class Worker {
  private static final String[] ABSENT_CLASSES = {
    "org/apache/paimon/table/Table.class", "org/apache/hadoop/conf/Configuration.class"
  };

  private Worker() {}

  /** The one argument is the number of rows to print. */
  public static void main(String[] args) throws IOException {
    PrintStream out = new PrintStream(System.out, true, "UTF-8");
    for (String name : ABSENT_CLASSES) {
      if (ClassLoader.getSystemResource(name) != null) {
        throw new IllegalStateException(name + " is on the worker's class path");
      }
    }
    DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
    String json = readText(in);
    List<byte[]> splits = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      splits.add(readBytes(in));
    }
    Map<String, String> storageOptions = new HashMap<>();
    for (int count = in.readInt(); count > 0; count--) {
      storageOptions.put(readText(in), readText(in));
    }

    try (Descriptor descriptor = Descriptor.parse(json);
        BufferAllocator allocator = new RootAllocator();
        ArrowReader reader =
            new ScanArrowReader(descriptor.open(splits, storageOptions), allocator)) {
      VectorSchemaRoot batch = reader.getVectorSchemaRoot();
      Preview preview = new Preview(batch.getSchema(), Integer.parseInt(args[0]));
      long rows = 0;
      while (reader.loadNextBatch()) {
        preview.add(batch);
        rows += batch.getRowCount();
      }
      out.printf("A second JVM, with no Paimon or Hadoop class, read %,d rows.%n%n", rows);
      preview.print(out);
    } catch (ScanException e) {
      out.println("The worker failed: " + Failures.describe(e));
      System.exit(1);
    }
  }

  /** Writes a plan as {@link #main} reads it, and closes the stream. */
  static void send(
      OutputStream stream,
      String descriptor,
      List<byte[]> splits,
      Map<String, String> storageOptions)
      throws IOException {
    try (DataOutputStream out = new DataOutputStream(stream)) {
      write(out, descriptor.getBytes(StandardCharsets.UTF_8));
      out.writeInt(splits.size());
      for (byte[] split : splits) {
        write(out, split);
      }
      out.writeInt(storageOptions.size());
      for (Map.Entry<String, String> option : storageOptions.entrySet()) {
        write(out, option.getKey().getBytes(StandardCharsets.UTF_8));
        write(out, option.getValue().getBytes(StandardCharsets.UTF_8));
      }
    }
  }

  private static void write(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static byte[] readBytes(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  private static String readText(DataInputStream in) throws IOException {
    return new String(readBytes(in), StandardCharsets.UTF_8);
  }
}
