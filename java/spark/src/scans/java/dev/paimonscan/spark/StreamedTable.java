package dev.paimonscan.spark;

import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.SparkTable;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Paimon's table as the source of a stream. Its scans are {@link StreamedScan}s. */
final class StreamedTable extends SubstituteTable {
  private static final long serialVersionUID = 1L;

  StreamedTable(SparkTable stock) {
    super(stock);
  }

  /** Spark pushes nothing into the scan of a stream. */
  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    ScanBuilder stock = super.newScanBuilder(options);
    return () -> {
      Scan scan = stock.build();
      return scan instanceof PaimonScan ? new StreamedScan((PaimonScan) scan) : scan;
    };
  }
}
