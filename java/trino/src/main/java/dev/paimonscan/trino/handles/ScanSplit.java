package dev.paimonscan.trino.handles;

import io.airlift.slice.SizeOf;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

/**
 * A split or a piece of one, in a form for each reader.
 *
 * @param forLibrary empty if only Paimon's reader can read it
 * @param forPaimon the serialized {@code Split}; empty if only the library can read it
 */
public record ScanSplit(byte[] forLibrary, byte[] forPaimon, long storedBytes)
    implements ConnectorSplit {
  /** Paimon's default size of a split. */
  private static final double STANDARD_BYTES = 128 << 20;

  private static final double LEAST_WEIGHT = 0.05;

  @Override
  public SplitWeight getSplitWeight() {
    return SplitWeight.fromProportion(Math.clamp(storedBytes / STANDARD_BYTES, LEAST_WEIGHT, 1));
  }

  @Override
  public long getRetainedSizeInBytes() {
    return SizeOf.sizeOf(forLibrary) + SizeOf.sizeOf(forPaimon);
  }

  @Override
  public String toString() {
    return "a split of " + storedBytes + " bytes";
  }
}
