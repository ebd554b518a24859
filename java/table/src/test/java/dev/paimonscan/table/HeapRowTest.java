package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapRowTest {
  private static final RowType PAIR = RowType.of(DataTypes.INT(), DataTypes.STRING());
  private Warehouse warehouse;

  @BeforeEach
  void open(@TempDir File folder) throws Exception {
    warehouse = new Warehouse(folder);
  }

  private Table filled(RowType type, String... options) throws Exception {
    Table table = warehouse.create("t", type, options);
    warehouse.commit(table, new RandomValues(1).rows(type, 300));
    return table.copy(Warehouse.options("paimon-scan.batch-rows=70"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void everyTypeReadsAsInPaimonAloneAndInArraysAndRows(String format) throws Exception {
    List<DataType> types = new ArrayList<>(Arrays.asList(RandomValues.SCALARS));
    Arrays.stream(RandomValues.SCALARS).map(DataTypes::ARRAY).forEach(types::add);
    types.add(RowType.of(RandomValues.SCALARS));
    types.add(DataTypes.MAP(DataTypes.STRING(), DataTypes.ARRAY(PAIR)));
    types.add(DataTypes.MULTISET(DataTypes.INT()));
    Rows.assertSameAsPaimon(
        filled(RowType.of(types.toArray(new DataType[0])), "file.format=" + format),
        query -> query);
  }

  @Test
  void variantsReadAsInPaimon() throws Exception {
    Rows.assertSameAsPaimon(
        filled(RowType.of(DataTypes.VARIANT(), DataTypes.INT())), query -> query);
  }

  @Test
  void columnsAreReorderedPrunedOrAbsent() throws Exception {
    Table table = filled(RowType.of(DataTypes.INT(), PAIR, DataTypes.ARRAY(PAIR)));
    List<DataField> fields = table.rowType().getFields();
    RowType element = (RowType) ((ArrayType) fields.get(2).type()).getElementType();
    RowType pruned =
        new RowType(
            Arrays.asList(
                fields.get(2).newType(DataTypes.ARRAY(element.project("f1"))),
                fields.get(1).newType(((RowType) fields.get(1).type()).project("f1", "f0")),
                fields.get(0)));
    Rows.assertSameAsPaimon(table, query -> query.withProjection(new int[] {2, 0}));
    Rows.assertSameAsPaimon(table, query -> query.withProjection(new int[0]));
    Rows.assertSameAsPaimon(table, query -> query.withReadType(pruned));
  }

  @Test
  void valuesOutliveTheirBatchAndTheirReader() throws Exception {
    RowType type =
        RowType.of(
            DataTypes.STRING(),
            DataTypes.BYTES(),
            DataTypes.TIMESTAMP(9),
            DataTypes.DECIMAL(30, 2),
            PAIR,
            DataTypes.ARRAY(DataTypes.BIGINT()),
            DataTypes.MAP(DataTypes.INT(), DataTypes.STRING()));
    Table table = filled(type);
    ReadBuilder builder = NativeReadBuilder.strict(table);
    List<InternalRow> kept = new ArrayList<>();
    builder
        .newRead()
        .createReader(builder.newScan().plan())
        .forEachRemaining(
            row -> {
              GenericRow shallow = new GenericRow(type.getFieldCount());
              for (int i = 0; i < type.getFieldCount(); i++) {
                shallow.setField(
                    i, InternalRow.createFieldGetter(type.getTypeAt(i), i).getFieldOrNull(row));
              }
              kept.add(shallow);
            });
    assertEquals(
        Rows.of(table.newReadBuilder()),
        kept.stream().map(row -> Rows.text(row, type)).sorted().collect(Collectors.toList()));
  }

  @Test
  void longStringsThatRepeatShareTheirBytesAmongOthersThatDoNot() throws Exception {
    Table table = warehouse.create("t", PAIR);
    String padding = String.join("", Collections.nCopies(1000, "x"));
    InternalRow[] rows = new InternalRow[600];
    Arrays.setAll(
        rows,
        i -> Warehouse.row(i, i % 7 == 0 ? null : i / 100 % 2 == 0 ? i % 3 + padding : "" + i));
    warehouse.commit(table, rows);
    table = table.copy(Warehouse.options("paimon-scan.batch-rows=50"));
    Rows.assertSameAsPaimon(table, query -> query);
    ReadBuilder builder = NativeReadBuilder.strict(table);
    try (RecordReader<InternalRow> reader =
        builder.newRead().createReader(builder.newScan().plan())) {
      RecordReader.RecordIterator<InternalRow> batch = reader.readBatch();
      batch.next();
      assertTrue(batch.next().getString(1).getSegments()[0].size() < 4 * padding.length());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStringKeptForLongIsRightOrThrows(boolean reuse) throws Exception {
    Table table = warehouse.create("t", PAIR);
    String padding = String.join("", Collections.nCopies(10_000, "x"));
    InternalRow[] rows = new InternalRow[1000];
    Arrays.setAll(rows, i -> GenericRow.of(i, BinaryString.fromString(i + padding)));
    warehouse.commit(table, rows);
    ReadBuilder builder =
        NativeReadBuilder.strict(
            table.copy(
                Warehouse.options(
                    "paimon-scan.batch-rows=20", "paimon-scan.reuse-arrays=" + reuse)));
    List<BinaryString> kept = new ArrayList<>();
    builder
        .newRead()
        .createReader(builder.newScan().plan())
        .forEachRemaining(row -> kept.add(row.getString(1)));
    int expired = 0;
    for (int i = 0; i < rows.length; i++) {
      try {
        assertEquals(i + padding, kept.get(i).toString());
      } catch (NullPointerException tooOld) {
        assertEquals(i, expired++);
      }
    }
    assertEquals(reuse, expired > 0);
    assertTrue((rows.length - expired) * padding.length() > 3 << 20);
  }

  @Test
  void aBatchIsIntactUntilItIsReleased() throws Exception {
    Table table = filled(PAIR);
    ReadBuilder builder = NativeReadBuilder.strict(table);
    List<RecordReader.RecordIterator<InternalRow>> batches = new ArrayList<>();
    try (RecordReader<InternalRow> reader =
        builder.newRead().createReader(builder.newScan().plan())) {
      for (RecordReader.RecordIterator<InternalRow> batch; (batch = reader.readBatch()) != null; ) {
        batches.add(batch);
      }
    }
    assertEquals(5, batches.size());
    List<String> rows = new ArrayList<>();
    for (RecordReader.RecordIterator<InternalRow> batch : batches) {
      for (InternalRow row; (row = batch.next()) != null; ) {
        rows.add(Rows.text(row, PAIR));
        row.setRowKind(RowKind.DELETE);
        assertEquals(RowKind.DELETE, row.getRowKind());
      }
    }
    Collections.sort(rows);
    assertEquals(Rows.of(table.newReadBuilder()), rows);
  }

  @Test
  void primitiveArraysHoldTheirOwnElementsAndNoNull() throws Exception {
    Table table = warehouse.create("t", RowType.of(DataTypes.ARRAY(DataTypes.INT())));
    warehouse.commit(
        table,
        GenericRow.of(new GenericArray(new Object[] {1, null})),
        GenericRow.of(new GenericArray(new int[] {2, 3})));
    ReadBuilder builder = NativeReadBuilder.strict(table);
    List<InternalArray> arrays = new ArrayList<>();
    builder
        .newRead()
        .createReader(builder.newScan().plan())
        .forEachRemaining(row -> arrays.add(row.getArray(0)));
    assertThrows(IllegalStateException.class, arrays.get(0)::toIntArray);
    assertArrayEquals(new int[] {2, 3}, arrays.get(1).toIntArray());
  }
}
