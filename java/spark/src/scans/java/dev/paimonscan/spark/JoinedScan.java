package dev.paimonscan.spark;

import dev.paimonscan.table.internal.engines.EngineFilters;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.paimon.spark.PaimonScan;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;

/**
 * Paimon's scan below a join. Paimon asks Spark for the join's keys only on partition columns, and
 * this asks on every column that the native reader can test. Paimon ignores the others.
 */
final class JoinedScan extends PaimonScan {
  private static final long serialVersionUID = 1L;

  JoinedScan(PaimonScan stock) {
    super(
        stock.table(),
        stock.requiredSchema(),
        stock.pushedPartitionFilters(),
        stock.pushedDataFilters(),
        stock.pushedLimit(),
        stock.pushedTopN(),
        stock.pushedVectorSearch(),
        stock.pushedHybridSearch(),
        stock.pushedFullTextSearch(),
        stock.pushedVariantExtractions(),
        stock.pushedMapSelectedKeys(),
        ConnectorLine.grouping(stock));
  }

  @Override
  public NamedReference[] filterAttributes() {
    Stream<NamedReference> others =
        readBuilder().readType().getFields().stream()
            .filter(field -> EngineFilters.comparesTheSame(field.type()))
            .filter(field -> !table().partitionKeys().contains(field.name()))
            .map(field -> Expressions.column("`" + field.name().replace("`", "``") + "`"));
    return Stream.concat(Arrays.stream(super.filterAttributes()), others)
        .toArray(NamedReference[]::new);
  }
}
