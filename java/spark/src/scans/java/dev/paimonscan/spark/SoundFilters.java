package dev.paimonscan.spark;

import dev.paimonscan.table.internal.planning.SoundBounds;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.table.Table;
import scala.collection.mutable.ListBuffer;

/**
 * Gives a scan filters by which Paimon's planner {@linkplain SoundBounds loses no row}. Spark tests
 * the rows itself, so a weaker filter changes nothing else.
 */
final class SoundFilters {
  private SoundFilters() {}

  static PaimonScan of(PaimonScan stock) {
    // A search applies its filters before it ranks.
    if (NativeScan.isSearch(stock)) {
      return stock;
    }
    PaimonScan sound = with(stock, SoundBounds::forOrc);
    PaimonScan selective = with(stock, SoundBounds::butForNaN);
    boolean mayPruneMore =
        !selective.pushedDataFilters().equals(sound.pushedDataFilters())
            && Arrays.stream(sound.inputSplits()).noneMatch(SoundBounds::mayHoldOrc);
    return mayPruneMore ? selective : sound;
  }

  private static PaimonScan with(PaimonScan stock, BiFunction<Predicate, Table, Predicate> weaken) {
    ListBuffer<Predicate> filters = new ListBuffer<>();
    stock
        .pushedDataFilters()
        .foreach(
            filter ->
                Optional.ofNullable(weaken.apply(filter, stock.table())).map(filters::$plus$eq));
    if (filters.equals(stock.pushedDataFilters())) {
      return stock;
    }
    return new PaimonScan(
        stock.table(),
        stock.requiredSchema(),
        stock.pushedPartitionFilters(),
        filters.toList(),
        stock.pushedLimit(),
        stock.pushedTopN(),
        stock.pushedVectorSearch(),
        stock.pushedHybridSearch(),
        stock.pushedFullTextSearch(),
        stock.pushedVariantExtractions(),
        stock.pushedMapSelectedKeys(),
        ConnectorLine.grouping(stock));
  }
}
