package dev.paimonscan.spark;

import dev.paimonscan.compat.SparkInternals;
import dev.paimonscan.table.internal.engines.FloatBounds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.partition.PartitionPredicate;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.PaimonScanBuilder;
import org.apache.paimon.spark.SparkTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Paimon's table below a filter, an aggregate or a join. Its plain scans have {@link SoundFilters},
 * and may be {@link JoinedScan}s.
 */
final class QueriedTable extends SubstituteTable {
  private static final long serialVersionUID = 1L;

  private final boolean takesJoinKeys;

  QueriedTable(SparkTable stock, boolean takesJoinKeys) {
    super(stock);
    this.takesJoinKeys = takesJoinKeys;
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    ScanBuilder stock = super.newScanBuilder(options);
    if (stock.getClass() != PaimonScanBuilder.class) {
      return stock;
    }
    return new PaimonScanBuilder(((PaimonScanBuilder) stock).table()) {
      /** Spark offers an aggregation more than once, and each check plans the table. */
      private final Map<List<String>, Boolean> checked = new HashMap<>();

      @Override
      public boolean pushAggregation(Aggregation aggregation) {
        List<String> columns = new ArrayList<>();
        for (AggregateFunc function :
            SparkInternals.AGGREGATES.<AggregateFunc[]>call(aggregation)) {
          if (function.getClass().getSimpleName().matches("Min|Max")) {
            Arrays.stream(function.references()).forEach(name -> columns.add(name.fieldNames()[0]));
          }
        }
        return checked.computeIfAbsent(columns, this::areBoundsWhole)
            && super.pushAggregation(aggregation);
      }

      private boolean areBoundsWhole(List<String> columns) {
        List<PartitionPredicate> partitions = Arrays.asList(pushedPartitionFilters());
        return !(table() instanceof FileStoreTable)
            || FloatBounds.areWhole(
                (FileStoreTable) table(),
                partitions.isEmpty() ? null : PartitionPredicate.and(partitions),
                columns);
      }

      @Override
      public Scan build() {
        Scan scan = super.build();
        if (scan.getClass() != PaimonScan.class) {
          return scan;
        }
        PaimonScan sound = SoundFilters.of((PaimonScan) scan);
        return takesJoinKeys ? new JoinedScan(sound) : sound;
      }
    };
  }
}
