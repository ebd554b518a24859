package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.paimonscan.compat.Release;
import dev.paimonscan.table.internal.pieces.Pieces;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InstantiationUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whichever reader takes a piece, it must give the same rows, and all pieces the split's. */
class PiecesTest {
  private static final RowType TYPE =
      RowType.of(DataTypes.INT(), DataTypes.STRING(), DataTypes.INT());
  private static final long SIZE = 4096;

  private Warehouse warehouse;

  @BeforeEach
  void open(@TempDir File folder) throws Exception {
    warehouse = new Warehouse(folder);
  }

  private Table written(String options) throws Exception {
    Table table = warehouse.create("t", TYPE, (options + " parquet.page.size=512").split(" "));
    boolean deletes = !table.primaryKeys().isEmpty() && !options.contains("merge-engine");
    Random random = new Random(7);
    for (int count : new int[] {4000, 900, 300}) {
      InternalRow[] rows = new InternalRow[count];
      Arrays.setAll(
          rows,
          i -> {
            // Most keys are small.
            int key = random.nextInt(random.nextInt(5000) + 1);
            Object[] values = {key, "s" + key % 7, random.nextInt(1000)};
            return deletes && i % 4 == 0 ? Warehouse.delete(values) : Warehouse.row(values);
          });
      warehouse.commit(table, rows);
    }
    return table;
  }

  private static List<String> read(ReadBuilder builder, Split split) throws Exception {
    List<String> rows = new ArrayList<>();
    builder
        .newRead()
        .executeFilter()
        .createReader(split)
        .forEachRemaining(row -> rows.add(Rows.text(row, builder.readType())));
    return rows;
  }

  private static void assertExact(Table table, UnaryOperator<ReadBuilder> query) throws Exception {
    ReadBuilder ours = query.apply(NativeReadBuilder.strict(table));
    assertExact(ours, ours.newScan().plan().splits());
  }

  private static void assertExact(ReadBuilder ours, List<Split> splits) throws Exception {
    ReadBuilder paimons = Pieces.withPaimonsReader(ours);
    List<Split> pieces = NativeReadBuilder.cut(ours, splits, SIZE);
    assertTrue(pieces.size() > splits.size() + 1, pieces.size() + " pieces");
    List<String> expected = new ArrayList<>();
    for (Split split : splits) {
      expected.addAll(read(paimons, split));
    }
    List<String> together = new ArrayList<>();
    for (Split piece : pieces) {
      List<String> rows = read(ours, InstantiationUtil.clone(piece));
      assertEquals(read(paimons, piece), rows);
      assertTrue(rows.size() < expected.size() * 3 / 4);
      together.addAll(rows);
    }
    assertEquals(expected, together);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file.format=parquet",
        "file.format=orc",
        "primary-key=f0 bucket=1 write-only=true",
        "primary-key=f1,f0 bucket=1 write-only=true file.format=orc",
        "primary-key=f0 bucket=1 full-compaction.delta-commits=1",
        "primary-key=f0 bucket=1 merge-engine=aggregation fields.f2.aggregate-function=sum",
        "primary-key=f0,f1 bucket=1 merge-engine=partial-update data-file.thin-mode=true"
      })
  void piecesHoldTheRowsOfTheirSplit(String options) throws Exception {
    Table table = written(options);
    assertExact(table, query -> query);
    PredicateBuilder is = new PredicateBuilder(TYPE);
    assertExact(
        table, query -> query.withProjection(new int[] {1}).withFilter(is.lessThan(2, 500)));
  }

  private static List<Split> underRules(ReadBuilder builder) {
    return CatalogRules.around(
        builder.newScan().plan().splits(),
        new PredicateBuilder(TYPE).lessThan(2, 500),
        new FieldRef(1, "f1", DataTypes.STRING()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file.format=parquet",
        "file.format=orc",
        "primary-key=f0 bucket=1 write-only=true"
      })
  void piecesKeepRowFiltersAndMasks(String options) throws Exception {
    assumeFalse(Release.hostIsBefore(Release.V1_4));
    ReadBuilder builder = NativeReadBuilder.strict(written(options));
    List<Split> splits = underRules(builder);
    if (Release.hostIsBefore(Release.V2_0) && !options.contains("primary-key")) {
      assertEquals(splits, NativeReadBuilder.cut(builder, splits, SIZE));
      return;
    }
    assertExact(builder, splits);
    List<String> rows = read(builder, NativeReadBuilder.cut(builder, splits, SIZE).get(0));
    assertTrue(!rows.isEmpty() && rows.stream().allMatch(row -> row.matches(".*, S., [0-4]?..?]")));
  }

  @Test
  void aMergeStaysWholeIfItsKeyIsMasked() throws Exception {
    assumeFalse(Release.hostIsBefore(Release.V1_4));
    ReadBuilder builder =
        NativeReadBuilder.strict(written("primary-key=f1,f0 bucket=1 write-only=true"));
    List<Split> splits = underRules(builder);
    assertEquals(splits, NativeReadBuilder.cut(builder, splits, SIZE));
  }

  @Test
  void aPlanIsCutOnlyOnRequest() throws Exception {
    ScanPlan plan = ScanPlan.of(written("primary-key=f0 bucket=1"));
    assertEquals(1, plan.splits().size());
    assertEquals(1, plan.splits(Long.MAX_VALUE).size());
    assertTrue(plan.splits(SIZE).size() > 2);
    assertThrows(IllegalArgumentException.class, () -> plan.splits(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"file.format=avro", "paimon-scan.native.enabled=false"})
  void aSplitStaysWholeIfItsReaderCannotSeek(String option) throws Exception {
    ReadBuilder builder = NativeReadBuilder.of(written(option));
    List<Split> splits = builder.newScan().plan().splits();
    assertEquals(splits, NativeReadBuilder.cut(builder, splits, 1));
  }
}
