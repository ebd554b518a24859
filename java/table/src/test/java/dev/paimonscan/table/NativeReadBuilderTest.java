package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.paimonscan.ScanException;
import dev.paimonscan.compat.Call;
import dev.paimonscan.compat.Release;
import dev.paimonscan.compat.StandIn;
import dev.paimonscan.internal.Native;
import dev.paimonscan.table.internal.builder.BuilderHandler;
import dev.paimonscan.table.internal.builder.Query;
import dev.paimonscan.table.internal.builder.Settings;
import dev.paimonscan.table.internal.engines.ColumnarRead;
import dev.paimonscan.table.internal.engines.ReadCheck;
import dev.paimonscan.table.internal.reading.FallbackReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.fs.Path;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.reader.EmptyRecordReader;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeReadBuilderTest {
  private Warehouse warehouse;
  private FileStoreTable table;

  @BeforeEach
  void write(@TempDir File folder) throws Exception {
    warehouse = new Warehouse(folder);
    table = warehouse.create("t", "partition=p", "primary-key=p,k", "bucket=1");
    warehouse.commit(
        table,
        Warehouse.row("a", 1, "old"),
        Warehouse.row("a", 2, "gone"),
        Warehouse.row("b", 3, "kept"));
    warehouse.commit(table, Warehouse.row("a", 1, "new"), Warehouse.delete("a", 2, "gone"));
  }

  @SuppressWarnings("unchecked")
  static <T> T shipped(T value) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    }
    return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  private static long fallbacks(String word) {
    return NativeReadBuilder.fallbacks().entrySet().stream()
        .filter(entry -> entry.getKey().contains(word))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  @Test
  void aBuilderKeepsItsSettingsWhenItIsShipped() throws Exception {
    ReadBuilder builder =
        NativeReadBuilder.strict(table)
            .withPartitionFilter(Warehouse.options("p=a"))
            .withProjection(new int[] {2})
            .dropStats();
    assertEquals(NativeReadBuilder.strict(table), shipped(NativeReadBuilder.strict(table)));
    assertNotEquals(builder, NativeReadBuilder.strict(table));
    assertEquals(Arrays.asList("+I[new]"), Rows.of(shipped(builder)));
  }

  @Test
  void aReadIgnoresLaterCallsOnItsBuilder() throws Exception {
    ReadBuilder builder = NativeReadBuilder.strict(table);
    List<Split> splits = builder.newScan().plan().splits();
    TableRead read = builder.newRead();
    builder.withLimit(1).withProjection(new int[0]);
    assertEquals(
        Rows.of(table.newReadBuilder()), Rows.of(read.createReader(splits), table.rowType()));
  }

  @Test
  void streamingAndIncrementalReadsKeepRowKinds() throws Exception {
    Table changes = table.copy(Warehouse.options("scan.snapshot-id=2"));
    ReadBuilder builder = NativeReadBuilder.strict(changes);
    StreamTableScan stream = builder.newStreamScan();
    List<Split> splits = new ArrayList<>(stream.plan().splits());
    splits.addAll(stream.plan().splits());
    assertEquals(Arrays.asList("+I[a, 1, new]", "-D[a, 2, gone]"), Rows.of(builder, splits));
    for (String mode : new String[] {"delta", "diff"}) {
      Map<String, String> range =
          Warehouse.options("incremental-between=1,2", "incremental-between-scan-mode=" + mode);
      Rows.assertSameAsPaimon(table.copy(range), query -> query);
      Rows.assertSameAsPaimon(warehouse.table("t$audit_log").copy(range), query -> query);
    }
  }

  @Test
  void aReadTypeThatCastsFallsBackForEachSplit() throws Exception {
    RowType wider =
        new RowType(Arrays.asList(table.rowType().getField("v").newType(DataTypes.VARCHAR(2))));
    ScanException refusal =
        assertThrows(
            ScanException.Unsupported.class,
            () -> Rows.of(NativeReadBuilder.strict(table).withReadType(wider)));
    long before = fallbacks(refusal.getMessage());
    assertEquals(
        Rows.of(table.newReadBuilder().withReadType(wider)),
        Rows.of(NativeReadBuilder.of(table).withReadType(wider)));
    assertEquals(before + 2, fallbacks(refusal.getMessage()));
  }

  @Test
  void aFallbackExecutesAFilterOnAColumnThatIsNotRead() throws Exception {
    warehouse.commit(table, Warehouse.row("a", 5, "other"));
    ReadBuilder builder =
        NativeReadBuilder.of(table)
            .withProjection(new int[] {1})
            .withFilter(
                new PredicateBuilder(table.rowType()).equal(2, BinaryString.fromString("new")));
    assertEquals(Arrays.asList("+I[1]"), Rows.filtered(builder));
    BuilderHandler.behind(builder).query.unknownCall = "withLottery";
    assertEquals(Arrays.asList("+I[1]"), Rows.filtered(builder));
    assertTrue(fallbacks("withLottery") > 0);
  }

  @Test
  void onlyTheSplitsThatAreRefusedFallBack() throws Exception {
    assumeFalse(
        Release.hostIsBefore(Release.V2_1), "only this release writes a text file in a table");
    Table mixed =
        warehouse.create("mixed", RowType.of(DataTypes.STRING()), "source.split.target-size=1b");
    warehouse.commit(mixed, Warehouse.row("parquet"));
    warehouse.commit(
        mixed.copy(Warehouse.options("file.format=text", "file.compression=none")),
        Warehouse.row("text"));
    long before = fallbacks("");
    assertEquals(Arrays.asList("+I[parquet]", "+I[text]"), Rows.of(NativeReadBuilder.of(mixed)));
    assertEquals(before + 1, fallbacks(""));
  }

  @Test
  void aRefusalAfterTheFirstBatchIsAFailure() throws Exception {
    RecordReader<InternalRow> none = new EmptyRecordReader<>();
    for (int goodBatches = 0; goodBatches < 2; goodBatches++) {
      int[] left = {goodBatches};
      RecordReader<InternalRow> refusing =
          new RecordReader<InternalRow>() {
            @Override
            public RecordIterator<InternalRow> readBatch() {
              if (left[0]-- == 0) {
                throw new ScanException.Unsupported("a codec");
              }
              return new EmptyBatch();
            }

            @Override
            public void close() {}
          };
      FallbackReader reader = new FallbackReader(refusing, reason -> none);
      if (goodBatches == 0) {
        assertNull(reader.readBatch());
      } else {
        assertNotNull(reader.readBatch());
        assertThrows(ScanException.Unsupported.class, reader::readBatch);
      }
    }
  }

  private static final class EmptyBatch implements RecordReader.RecordIterator<InternalRow> {
    @Override
    public InternalRow next() {
      return null;
    }

    @Override
    public void releaseBatch() {}
  }

  @Test
  void aCallOfALaterReleaseIsARefusal() throws Exception {
    ReadBuilder builder = NativeReadBuilder.strict(table);
    BuilderHandler.behind(builder).query.unknownCall = "withSample";
    assertTrue(
        assertThrows(ScanException.Unsupported.class, () -> Rows.of(builder))
            .getMessage()
            .contains("withSample"));
  }

  @Test
  void everyCallOfThisReleaseIsKnown() throws Exception {
    Query query = new Query();
    Object recorder = StandIn.of(ReadBuilder.class, (self, call) -> record(query, call));
    for (java.lang.reflect.Method method : ReadBuilder.class.getMethods()) {
      if (method.getReturnType() == ReadBuilder.class && !method.getName().equals("withFilter")) {
        Object[] arguments =
            Arrays.stream(method.getParameterTypes())
                .map(t -> t.isPrimitive() ? 1 : null)
                .toArray();
        method.invoke(recorder, arguments);
      }
    }
    assertNull(query.unknownCall);
    StandIn.of(TableRead.class, (self, call) -> record(query, call)).executeFilter();
    assertEquals("executeFilter", query.unknownCall);
  }

  private static Object record(Query query, Call call) {
    query.add(call);
    return null;
  }

  @Test
  void aFileThatPaimonMissesTooIsNotFound() throws Exception {
    DataSplit split = (DataSplit) table.newReadBuilder().newScan().plan().splits().get(0);
    String name = split.dataFiles().get(0).fileName();
    table.fileIO().deleteQuietly(new Path(split.bucketPath(), name));
    assertTrue(
        assertThrows(ScanException.NotFound.class, () -> Rows.of(NativeReadBuilder.of(table)))
            .getMessage()
            .contains(name));
  }

  @Test
  void settingsReachTheScanAndBadOnesAreNamed() {
    assertThrows(
        ScanException.Memory.class,
        () ->
            Rows.of(
                NativeReadBuilder.strict(
                    table.copy(Warehouse.options("paimon-scan.memory=1 kb")))));
    Table bad = table.copy(Warehouse.options("paimon-scan.memory=much"));
    assertTrue(
        assertThrows(ScanException.Invalid.class, () -> Rows.of(NativeReadBuilder.of(bad)))
            .getMessage()
            .contains("paimon-scan.memory"));
  }

  @Test
  void aMisspeltOptionIsRefusedAlsoUnderAMetadataTable() throws Exception {
    for (Table any : new Table[] {table, warehouse.table("t$files")}) {
      Table bad = any.copy(Warehouse.options("paimon-scan.thread=2"));
      assertEquals(
          "the option 'paimon-scan.thread' is unknown; did you mean 'paimon-scan.threads'?",
          assertThrows(ScanException.Invalid.class, () -> NativeReadBuilder.of(bad)).getMessage());
    }
  }

  @Test
  void theSwitchGivesEverySplitToPaimon() throws Exception {
    Table off = table.copy(Warehouse.options("paimon-scan.native.enabled= False"));
    long before = fallbacks(Settings.SWITCHED_OFF);
    assertEquals(Rows.of(table.newReadBuilder()), Rows.of(NativeReadBuilder.of(off)));
    assertEquals(before + 2, fallbacks(Settings.SWITCHED_OFF));
    assertEquals(Optional.of(Settings.SWITCHED_OFF), ReadCheck.whyNotNative(off));
    assertEquals(Optional.empty(), ReadCheck.whyNotNative(table));
    assertThrows(
        ScanException.Unsupported.class,
        () -> new ColumnarRead(NativeReadBuilder.strict(off), Collections.emptyMap()));
  }

  @Test
  void aReaderAtItsEndStaysThere() throws Exception {
    List<Split> splits = table.newReadBuilder().newScan().plan().splits();
    for (ReadBuilder builder :
        Arrays.asList(NativeReadBuilder.of(table), NativeReadBuilder.strict(table))) {
      TableRead read = builder.newRead();
      for (RecordReader<InternalRow> reader :
          Arrays.asList(read.createReader(splits), read.createReader(splits.get(0)))) {
        assertNotEquals(Collections.emptyList(), Rows.of(reader, table.rowType()));
        assertEquals(Collections.emptyList(), Rows.of(reader, table.rowType()));
      }
    }
  }

  @Test
  void descriptorsOfUnreachableReadsAreFreed() throws Exception {
    Rows.of(NativeReadBuilder.strict(table));
    long before = Native.openHandles();
    for (int i = 0; i < 30; i++) {
      Rows.of(NativeReadBuilder.strict(table));
    }
    for (int i = 0; i < 50 && Native.openHandles() > before + 1; i++) {
      System.gc();
      Rows.of(NativeReadBuilder.strict(table));
    }
    assertTrue(Native.openHandles() <= before + 1);
  }

  @Test
  void localZonedOrcValuesFollowTheHostsZone() throws Exception {
    TimeZone original = TimeZone.getDefault();
    Table zoned =
        warehouse.create(
            "zoned", RowType.of(DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(3)), "file.format=orc");
    warehouse.commit(zoned, GenericRow.of(Timestamp.fromEpochMillis(1_700_000_000_000L)));
    try {
      TimeZone.setDefault(TimeZone.getTimeZone("Asia/Shanghai"));
      Rows.assertSameAsPaimon(zoned, query -> query);
    } finally {
      TimeZone.setDefault(original);
    }
  }

  @Test
  void rowFiltersAndMasksInASplitAreEnforced() throws Exception {
    assumeFalse(Release.hostIsBefore(Release.V1_4));
    ReadBuilder builder = NativeReadBuilder.strict(table);
    assertEquals(
        Arrays.asList("+I[b, 3, KEPT]"),
        Rows.of(
            builder,
            CatalogRules.around(
                builder.newScan().plan().splits(),
                new PredicateBuilder(table.rowType()).greaterThan(1, 1),
                new FieldRef(2, "v", DataTypes.STRING()))));
  }
}
