package dev.paimonscan.cluster;

import static dev.paimonscan.cluster.Cluster.NATIVE;
import static dev.paimonscan.cluster.Cluster.TRINO;
import static dev.paimonscan.cluster.Cluster.run;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.cluster.Cluster.Result;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** All 22 queries on primary-key tables that need a merge, against Trino's own generator. */
class TpchTest {
  private static final Map<String, String> KEYS =
      Map.of(
          "customer",
          "c_custkey",
          "lineitem",
          "l_orderkey,l_linenumber",
          "nation",
          "n_nationkey",
          "orders",
          "o_orderkey",
          "part",
          "p_partkey",
          "partsupp",
          "ps_partkey,ps_suppkey",
          "region",
          "r_regionkey",
          "supplier",
          "s_suppkey");

  @TestFactory
  Stream<DynamicTest> queries() throws Exception {
    // With decimals, sums do not depend on the order of rows.
    TRINO.createCatalog(
        "tpch",
        "tpch",
        Map.of(
            "tpch.column-naming",
            "STANDARD",
            "tpch.double-type-mapping",
            "DECIMAL",
            "tpch.splits-per-node",
            "1"));
    Writer writer = new Writer("tpch");
    for (String table : KEYS.keySet()) {
      load(writer, table);
    }
    Session generated = Session.builder(NATIVE).setCatalog("tpch").setSchema("tiny").build();
    Session stored = Session.builder(NATIVE).setSchema("tpch").build();
    return IntStream.rangeClosed(1, 22)
        .mapToObj(
            number ->
                DynamicTest.dynamicTest(
                    "q" + number,
                    () -> {
                      Result result = run(stored, query(number));
                      assertEquals(run(generated, query(number)).sorted(), result.sorted());
                      assertEquals(0, result.metric("fallbackSplits"));
                      assertTrue(result.metric("nativeSplits") > 0);
                    }));
  }

  /** The first run has every third row wrong and some too many; the next two mend that. */
  private static void load(Writer writer, String table) throws Exception {
    MaterializedResult source = TRINO.execute("SELECT * FROM tpch.tiny." + table);
    List<String> names = source.getColumnNames();
    String columns =
        IntStream.range(0, names.size())
            .mapToObj(i -> names.get(i) + " " + source.getTypes().get(i).getDisplayName())
            .collect(Collectors.joining("; "));
    writer.create(table, columns, "primary-key=" + KEYS.get(table), "bucket=2", "write-only=true");
    List<String> keys = List.of(KEYS.get(table).split(","));
    List<GenericRow> first = new ArrayList<>();
    List<GenericRow> updates = new ArrayList<>();
    List<GenericRow> deletes = new ArrayList<>();
    for (int index = 0; index < source.getRowCount(); index++) {
      GenericRow right = row(source, index);
      GenericRow other = row(source, (index + 1) % source.getRowCount());
      if (index % 3 == 0) {
        keys.stream().map(names::indexOf).forEach(key -> other.setField(key, right.getField(key)));
        first.add(other);
        updates.add(right);
      } else {
        first.add(right);
        if (index % 3 == 1) {
          other.setField(0, -1L - index);
          first.add(other);
          GenericRow gone = row(source, (index + 1) % source.getRowCount());
          gone.setField(0, -1L - index);
          deletes.add(Writer.deletion(gone));
        }
      }
    }
    for (List<GenericRow> run : List.of(first, updates, deletes)) {
      writer.commit(table, run.stream());
    }
  }

  private static GenericRow row(MaterializedResult source, int index) {
    return Writer.row(
        source.getMaterializedRows().get(index).getFields().stream()
            .map(
                value -> {
                  if (value instanceof BigDecimal number) {
                    return Decimal.fromBigDecimal(number, 12, 2);
                  }
                  return value instanceof LocalDate day ? (Object) (int) day.toEpochDay() : value;
                })
            .toArray());
  }

  /** The generator's jar has the texts. The view of the fifteenth becomes a WITH. */
  private static String query(int number) throws IOException {
    try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      return new String(text.readAllBytes(), StandardCharsets.UTF_8)
          .replaceFirst("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)")
          .replace(";", "");
    }
  }
}
