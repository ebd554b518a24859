package dev.paimonscan.spark;

import org.apache.paimon.spark.SparkTable;

/**
 * A table that one of our rules puts in the place of Paimon's. It never equals that one, since
 * Spark keeps the old node of a plan if the new one equals it.
 */
abstract class SubstituteTable extends SparkTable {
  private static final long serialVersionUID = 1L;

  SubstituteTable(SparkTable stock) {
    super(stock.table());
  }

  @Override
  public boolean canEqual(Object other) {
    return getClass().isInstance(other);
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
