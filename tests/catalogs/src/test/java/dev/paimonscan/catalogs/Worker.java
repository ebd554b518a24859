package dev.paimonscan.catalogs;

import dev.paimonscan.Descriptor;
import dev.paimonscan.ScanException;
import dev.paimonscan.arrow.ScanArrowReader;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The worker's process. It takes a file of jobs, each a descriptor, splits and storage options, and
 * writes a file of results: the column names and the sorted rows, or one line for a failure.
 */
final class Worker {
  static final String FAILED = "failed: ";

  private Worker() {}

  @SuppressWarnings("unchecked")
  public static void main(String[] files) throws Exception {
    for (String project : new String[] {"paimon", "hadoop", "hive", "thrift"}) {
      if (ClassLoader.getSystemResource("org/apache/" + project) != null) {
        throw new IllegalStateException("the worker has classes of " + project);
      }
    }
    List<List<String>> results = new ArrayList<>();
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(Paths.get(files[0])));
        BufferAllocator allocator = new RootAllocator()) {
      for (Object[] job : (List<Object[]>) in.readObject()) {
        results.add(
            read((String) job[0], (List<byte[]>) job[1], (Map<String, String>) job[2], allocator));
      }
    }
    try (ObjectOutputStream out =
        new ObjectOutputStream(Files.newOutputStream(Paths.get(files[1])))) {
      out.writeObject(results);
    }
  }

  private static List<String> read(
      String json, List<byte[]> splits, Map<String, String> storage, BufferAllocator allocator)
      throws IOException {
    try (Descriptor descriptor = Descriptor.parse(json);
        ArrowReader reader = new ScanArrowReader(descriptor.open(splits, storage), allocator)) {
      VectorSchemaRoot batch = reader.getVectorSchemaRoot();
      List<String> lines = new ArrayList<>();
      while (reader.loadNextBatch()) {
        for (int row = 0; row < batch.getRowCount(); row++) {
          lines.add(text(batch.getFieldVectors(), row));
        }
      }
      Collections.sort(lines);
      lines.add(
          0,
          batch.getSchema().getFields().stream()
              .map(Field::getName)
              .collect(Collectors.joining(" ")));
      return lines;
    } catch (ScanException e) {
      return Collections.singletonList(
          FAILED + e.getClass().getSimpleName() + ": " + e.getMessage());
    }
  }

  private static String text(List<FieldVector> fields, int row) {
    return fields.stream().map(field -> text(field, row)).collect(Collectors.joining(" "));
  }

  private static String text(FieldVector vector, int row) {
    if (vector.isNull(row)) {
      return "NULL";
    } else if (vector instanceof StructVector) {
      return "(" + text(vector.getChildrenFromFields(), row) + ")";
    } else if (vector instanceof ListVector) {
      ListVector list = (ListVector) vector;
      return IntStream.range(list.getElementStartIndex(row), list.getElementEndIndex(row))
          .mapToObj(i -> text(list.getDataVector(), i))
          .collect(Collectors.joining(" ", "[", "]"));
    }
    return vector.getObject(row).toString();
  }
}
