package dev.paimonscan.spark;

import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.PaimonScanBuilder;
import org.apache.paimon.spark.SparkTable;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Paimon's table below a filter or a join. Its plain scans have {@link SoundFilters}, and may be
 * {@link JoinedScan}s.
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
