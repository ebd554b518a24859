package dev.paimonscan.flink;

import org.apache.paimon.CoreOptions;
import org.apache.paimon.mergetree.compact.aggregate.FieldAggregator;
import org.apache.paimon.mergetree.compact.aggregate.FieldMaxAgg;
import org.apache.paimon.mergetree.compact.aggregate.factory.FieldAggregatorFactory;
import org.apache.paimon.types.DataType;

/** A function that only Paimon's reader can know. */
public final class InHouseAggregate implements FieldAggregatorFactory {
  @Override
  public FieldAggregator create(DataType type, CoreOptions options, String field) {
    return new FieldMaxAgg(identifier(), type);
  }

  @Override
  public String identifier() {
    return "in-house";
  }
}
