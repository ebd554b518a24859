import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryArray;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypes;

/**
 * Paimon Java's side of the planning benchmark. {@code make WAREHOUSE} commits the metadata of two
 * tables, with no data files; {@code time TABLE ROUNDS [COLUMN=VALUE]} prints the median
 * milliseconds, the splits and the files of a plan.
 */
public final class Planning {
  private static final int COMMITS = 20;
  private static final int DAYS_A_COMMIT = 10;
  private static final int BUCKETS = 20;
  private static final int FILES_A_BUCKET = 25;
  private static final int WARM_UP_ROUNDS = 15;

  private final Random random = new Random(1);

  public static void main(String[] args) throws Exception {
    if (args[0].equals("make")) {
      try (Catalog catalog =
          CatalogFactory.createCatalog(CatalogContext.create(new Path(args[1])))) {
        catalog.createDatabase("planning", true);
        new Planning().make(catalog, "append", false);
        new Planning().make(catalog, "keyed", true);
      }
    } else {
      time(args[1], Integer.parseInt(args[2]), args.length > 3 ? args[3].split("=") : null);
    }
  }

  private void make(Catalog catalog, String name, boolean keyed) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("day", DataTypes.INT())
            .column("id", DataTypes.BIGINT())
            .column("account", DataTypes.BIGINT())
            .column("amount", DataTypes.DOUBLE())
            .column("city", DataTypes.STRING())
            .column("note", DataTypes.STRING())
            .partitionKeys("day")
            .option("write-only", "true");
    if (keyed) {
      schema.primaryKey("day", "id").option("bucket", Integer.toString(BUCKETS));
    }
    Identifier identifier = Identifier.create("planning", name);
    catalog.createTable(identifier, schema.build(), false);
    Table table = catalog.getTable(identifier);
    InternalRowSerializer rows = new InternalRowSerializer(table.rowType());
    for (int commit = 0; commit < COMMITS; commit++) {
      List<CommitMessage> messages = new ArrayList<>();
      for (int day = commit * DAYS_A_COMMIT; day < (commit + 1) * DAYS_A_COMMIT; day++) {
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
          List<DataFileMeta> files = new ArrayList<>();
          UUID writer = new UUID(random.nextLong(), random.nextLong());
          for (int index = 0; index < FILES_A_BUCKET; index++) {
            files.add(file(rows, keyed, "data-" + writer + "-" + index + ".parquet", day, index));
          }
          messages.add(
              new CommitMessageImpl(
                  BinaryRow.singleColumn(day),
                  keyed ? bucket : 0,
                  keyed ? BUCKETS : -1,
                  new DataIncrement(files, Collections.emptyList(), Collections.emptyList()),
                  CompactIncrement.emptyIncrement()));
        }
      }
      try (BatchTableCommit committer = table.newBatchWriteBuilder().newCommit()) {
        committer.commit(messages);
      }
    }
  }

  /**
   * In the primary-key table, 20 files of a bucket are one sorted run, and 5 at level 0 overlap a
   * few of them.
   */
  private DataFileMeta file(
      InternalRowSerializer rows, boolean keyed, String name, int day, int index) {
    boolean compacted = index < 20;
    long first = compacted ? index * 1_000_000L : random.nextInt(18_000_000);
    long last = first + (compacted ? 999_999 : 2_000_000);
    long account = random.nextInt(1_000_000);
    BinaryRow min =
        rows.toBinaryRow(
                GenericRow.of(day, first, account, random.nextDouble(), text('a'), text('a')))
            .copy();
    BinaryRow max =
        rows.toBinaryRow(
                GenericRow.of(
                    day, last, account + 10_000, 1 + random.nextDouble(), text('z'), text('z')))
            .copy();
    SimpleStats values =
        new SimpleStats(min, max, BinaryArray.fromLongArray(new Long[] {0L, 0L, 0L, 3L, 0L, 70L}));
    BinaryRow minKey = keyed ? key(first) : BinaryRow.EMPTY_ROW;
    BinaryRow maxKey = keyed ? key(last) : BinaryRow.EMPTY_ROW;
    SimpleStats keys =
        keyed
            ? new SimpleStats(minKey, maxKey, BinaryArray.fromLongArray(new Long[] {0L}))
            : SimpleStats.EMPTY_STATS;
    long size = (8 << 20) + random.nextInt(24 << 20);
    int level = keyed && compacted ? 5 : 0;
    return DataFileMeta.create(
        name,
        size,
        size / 60,
        minKey,
        maxKey,
        keys,
        values,
        index * 1_000_000L,
        index * 1_000_000L + 999_999,
        0,
        level,
        0L,
        null,
        FileSource.APPEND,
        null,
        null,
        null);
  }

  private BinaryString text(char first) {
    return BinaryString.fromString(first + Long.toString(random.nextLong() >>> 1, 36));
  }

  private static BinaryRow key(long id) {
    return new InternalRowSerializer(DataTypes.BIGINT()).toBinaryRow(GenericRow.of(id)).copy();
  }

  /**
   * With and without {@code dropStats()}, and the faster counts. Neither side keeps a manifest
   * between plans.
   */
  private static void time(String location, int rounds, String[] equality) {
    double best = Double.MAX_VALUE;
    List<Split> splits = Collections.emptyList();
    for (boolean dropStats : new boolean[] {true, false}) {
      double[] millis = new double[rounds];
      for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
        splits = null;
        long start = System.nanoTime();
        splits = plan(location, equality, dropStats);
        millis[Math.max(round, 0)] = (System.nanoTime() - start) / 1e6;
      }
      Arrays.sort(millis);
      best = Math.min(best, millis[rounds / 2]);
    }
    int files = splits.stream().mapToInt(split -> ((DataSplit) split).dataFiles().size()).sum();
    System.out.printf(Locale.ROOT, "%.1f %d %d%n", best, splits.size(), files);
  }

  private static List<Split> plan(String location, String[] equality, boolean dropStats) {
    Table table = FileStoreTableFactory.create(LocalFileIO.create(), new Path(location));
    ReadBuilder builder = table.newReadBuilder();
    if (equality != null) {
      int column = table.rowType().getFieldIndex(equality[0]);
      builder =
          builder.withFilter(
              new PredicateBuilder(table.rowType()).equal(column, Long.valueOf(equality[1])));
    }
    return (dropStats ? builder.dropStats() : builder).newScan().plan().splits();
  }
}
