import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.ScanPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InstantiationUtil;

/**
 * The coordinator of both example hosts. It plans {@code SELECT columns FROM table WHERE column >=
 * least}, on a BIGINT column, and leaves in a folder what it would send to workers.
 *
 * <p>Usage: {@code Planner TABLE COLUMNS COLUMN LEAST FOLDER}
 */
public final class Planner {
  private Planner() {}

  public static void main(String[] arguments) throws IOException {
    Options options = new Options();
    options.set("path", arguments[0]);
    Table table = FileStoreTableFactory.create(CatalogContext.create(options));
    RowType type = table.rowType();
    int column = type.getFieldIndex(arguments[2]);
    Predicate filter =
        new PredicateBuilder(type).greaterOrEqual(column, Long.valueOf(arguments[3]));
    RowType columns = type.project(arguments[1].split(","));
    Path folder = Files.createDirectories(Paths.get(arguments[4]));

    planForCWorkers(table, columns, filter, folder);
    planForJniScanners(table, columns, filter, folder);
  }

  private static void planForCWorkers(Table table, RowType columns, Predicate filter, Path folder)
      throws IOException {
    ReadBuilder builder = NativeReadBuilder.strict(table).withReadType(columns).withFilter(filter);
    ScanPlan plan = ScanPlan.of(builder);
    Files.write(folder.resolve("descriptor.json"), plan.descriptor().getBytes(UTF_8));
    List<byte[]> splits = plan.splits();
    for (int i = 0; i < splits.size(); i++) {
      Files.write(folder.resolve("split-" + i), splits.get(i));
    }
  }

  /** What such backends ship already: nothing here knows of paimon-scan. */
  private static void planForJniScanners(
      Table table, RowType columns, Predicate filter, Path folder) throws IOException {
    List<Split> splits = table.newReadBuilder().withFilter(filter).newScan().plan().splits();
    for (int i = 0; i < splits.size(); i++) {
      List<String> parameters =
          Arrays.asList(
              "table=" + encode(table),
              "split=" + encode(splits.get(i)),
              "predicate=" + encode(filter),
              "columns=" + String.join(",", columns.getFieldNames()));
      Files.write(folder.resolve("task-" + i), parameters);
    }
  }

  private static String encode(Object object) throws IOException {
    return Base64.getEncoder().encodeToString(InstantiationUtil.serializeObject(object));
  }
}
