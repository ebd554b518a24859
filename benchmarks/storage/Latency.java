import dev.paimonscan.table.NativeReadBuilder;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** Times one reader on one thread over all splits of a table in a slow store. */
public final class Latency {
  private static final int DELAY_MILLIS = Integer.getInteger("latency.millis", 30);
  private static final String ONLY = System.getProperty("latency.only", "");

  private Latency() {}

  /** Takes the folders of tables whose columns are not nested. */
  public static void main(String[] arguments) {
    try {
      List<File> tables = new ArrayList<>();
      Arrays.stream(arguments).forEach(folder -> tables.add(new File(folder).getAbsoluteFile()));
      if (tables.isEmpty()) {
        File warehouse = new File(System.getProperty("latency.warehouse"));
        tables.add(Shapes.backlog(warehouse));
        tables.add(Shapes.smallSplits(warehouse));
      }
      for (File table : tables) {
        compare(table);
      }
      System.exit(0);
    } catch (Exception e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  private static void compare(File folder) throws Exception {
    SlowStore store = new SlowStore(folder.getParentFile());
    double java = ONLY.equals("native") ? 0 : time("java", folder, store, 1);
    double ours = ONLY.equals("java") ? 0 : time("native", folder, store, 5);
    if (ONLY.isEmpty()) {
      System.out.printf("%s: %.1f times as fast%n", folder.getName(), java / ours);
    }
  }

  /** The median of the passes. Planning and a first pass, which warms the JIT, have no delay. */
  private static double time(String reader, File folder, SlowStore store, int passes)
      throws Exception {
    ReadBuilder local = table(folder.toURI().toString(), store).newReadBuilder();
    long expected = checksum(local, local.newScan().plan().splits());

    store.delayMillis = 0;
    Table table = table("s3://bucket/" + folder.getName(), store);
    ReadBuilder builder =
        reader.equals("java") ? table.newReadBuilder() : NativeReadBuilder.strict(table);
    List<Split> splits = builder.newScan().plan().splits();
    checksum(builder, splits);
    store.delayMillis = DELAY_MILLIS;
    store.requests.set(0);
    double[] seconds = new double[passes];
    for (int pass = 0; pass < passes; pass++) {
      long start = System.nanoTime();
      if (checksum(builder, splits) != expected) {
        throw new IllegalStateException("the " + reader + " reader returned other rows");
      }
      seconds[pass] = (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(seconds);
    System.out.printf(
        "%s: %s takes %.2f s and %d requests for %d splits%n",
        folder.getName(),
        reader,
        seconds[passes / 2],
        store.requests.get() / passes,
        splits.size());
    return seconds[passes / 2];
  }

  private static Table table(String location, SlowStore store) {
    Options options = new Options();
    options.set("path", location);
    options.set("s3.endpoint", store.endpoint());
    options.set("s3.endpoint.region", "us-east-1");
    options.set("s3.path.style.access", "true");
    options.set("s3.access-key", "unchecked");
    options.set("s3.secret-key", "unchecked");
    return FileStoreTableFactory.create(CatalogContext.create(options));
  }

  /** Reads every field. Of a string it takes the length and the last byte. */
  private static long checksum(ReadBuilder builder, List<Split> splits) throws Exception {
    RowType type = builder.readType();
    InternalRow.FieldGetter[] getters = InternalRowUtils.createFieldGetters(type.getFieldTypes());
    long[] sum = {0};
    builder
        .newRead()
        .createReader(splits)
        .forEachRemaining(
            row -> {
              long hash = 1;
              for (InternalRow.FieldGetter getter : getters) {
                hash = hash * 31 + hash(getter.getFieldOrNull(row));
              }
              sum[0] += hash * hash;
            });
    return sum[0];
  }

  private static long hash(Object value) {
    if (value instanceof BinaryString) {
      int size = ((BinaryString) value).getSizeInBytes();
      return size == 0 ? 0 : size * 256L + ((BinaryString) value).byteAt(size - 1);
    }
    return value == null ? -1 : value.hashCode();
  }
}
