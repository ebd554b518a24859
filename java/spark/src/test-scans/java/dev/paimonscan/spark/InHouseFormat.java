package dev.paimonscan.spark;

import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FileFormatFactory;
import org.apache.paimon.format.parquet.ParquetFileFormat;

/** A file format that only Paimon Java can read. */
public final class InHouseFormat implements FileFormatFactory {
  static final String NAME = "inhouse";

  public InHouseFormat() {}

  @Override
  public String identifier() {
    return NAME;
  }

  @Override
  public FileFormat create(FormatContext context) {
    return new ParquetFileFormat(context);
  }
}
