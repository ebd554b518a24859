package dev.paimonscan.spark;

import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.PaimonScanBuilder;
import org.apache.paimon.spark.SparkTable;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Paimon's table below a join. Its plain scans are {@link JoinedScan}s. */
final class JoinedTable extends SparkTable {
  private static final long serialVersionUID = 1L;

  JoinedTable(SparkTable stock) {
    super(stock.table());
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
        return scan.getClass() == PaimonScan.class ? new JoinedScan((PaimonScan) scan) : scan;
      }
    };
  }

  /** Spark keeps the old node of a plan if the new one equals it. */
  @Override
  public boolean canEqual(Object other) {
    return other instanceof JoinedTable;
  }

  @Override
  public boolean equals(Object other) {
    return canEqual(other) && super.equals(other);
  }

  @Override
  public int hashCode() {
    return super.hashCode();
  }
}
