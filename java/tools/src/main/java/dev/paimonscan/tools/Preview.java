package dev.paimonscan.tools;

import java.io.PrintStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeStampMicroTZVector;
import org.apache.arrow.vector.TimeStampMilliTZVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The first rows of a stream of Arrow batches, as aligned text. */
final class Preview {
  private static final int WIDEST_CELL = 60;

  private final List<List<String>> lines = new ArrayList<>();
  private final int rows;

  Preview(Schema schema, int rows) {
    this.rows = rows;
    lines.add(
        schema.getFields().stream()
            .map(Field::getName)
            .map(Preview::cell)
            .collect(Collectors.toList()));
  }

  void add(VectorSchemaRoot batch) {
    for (int row = 0; row < batch.getRowCount() && lines.size() <= rows; row++) {
      List<String> line = new ArrayList<>();
      for (FieldVector vector : batch.getFieldVectors()) {
        line.add(cell(text(vector, row)));
      }
      lines.add(line);
    }
  }

  void print(PrintStream out) {
    int[] widths = new int[lines.get(0).size()];
    for (List<String> line : lines) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], line.get(i).length());
      }
    }
    for (List<String> line : lines) {
      for (int i = 0; i < widths.length; i++) {
        out.printf(i + 1 < widths.length ? "%-" + (widths[i] + 2) + "s" : "%s%n", line.get(i));
      }
    }
  }

  /** Cut short, and with no control character for the terminal to act on. */
  private static String cell(String text) {
    String cut = text.length() > WIDEST_CELL ? text.substring(0, WIDEST_CELL - 3) + "..." : text;
    return cut.replaceAll("\\p{Cc}", " ");
  }

  private static String text(FieldVector vector, int row) {
    if (vector.isNull(row)) {
      return "NULL";
    } else if (vector instanceof ListVector) {
      ListVector list = (ListVector) vector;
      StringJoiner elements = new StringJoiner(", ", "[", "]");
      for (int i = list.getElementStartIndex(row);
          i < list.getElementEndIndex(row) && elements.length() <= WIDEST_CELL;
          i++) {
        elements.add(text(list.getDataVector(), i));
      }
      return elements.toString();
    } else if (vector instanceof StructVector) {
      return vector.getChildrenFromFields().stream()
          .map(child -> text(child, row))
          .collect(Collectors.joining(", ", "{", "}"));
    }
    Object value = vector.getObject(row);
    if (vector instanceof DateDayVector) {
      value = LocalDate.ofEpochDay((Integer) value);
    } else if (vector instanceof TimeMilliVector) {
      value = LocalTime.MIDNIGHT.plusNanos(((TimeMilliVector) vector).get(row) * 1_000_000L);
    } else if (vector instanceof TimeStampMilliTZVector) {
      value = Instant.ofEpochMilli((Long) value);
    } else if (vector instanceof TimeStampMicroTZVector) {
      value = Instant.ofEpochSecond((Long) value / 1_000_000, (Long) value % 1_000_000 * 1000);
    } else if (value instanceof BigDecimal) {
      value = ((BigDecimal) value).toPlainString();
    } else if (value instanceof byte[]) {
      byte[] bytes = (byte[]) value;
      StringBuilder hex = new StringBuilder("0x");
      for (int i = 0; i < bytes.length && i < WIDEST_CELL; i++) {
        hex.append(String.format("%02x", bytes[i]));
      }
      value = hex;
    }
    return value.toString();
  }
}
