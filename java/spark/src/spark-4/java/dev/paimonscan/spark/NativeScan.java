package dev.paimonscan.spark;

import dev.paimonscan.ScanException.Unavailable;
import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.table.ColumnarRead;
import dev.paimonscan.table.EngineFilters;
import dev.paimonscan.table.NativeReadBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.util.OptionUtils;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataField;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * Paimon's scan, which still does all planning, with native readers unless {@code refusal} says why
 * not. It is a value, because Spark compares scans to reuse exchanges.
 */
record NativeScan(PaimonScan stock, String refusal) implements SupportsRuntimeV2Filtering {
  static final String SWITCH = "spark.paimon-scan.native.enabled";

  /** A later split that cannot be read natively falls back on its executor. */
  private static final int SPLITS_CHECKED = 16;

  static NativeScan around(PaimonScan stock, SQLConf settings, boolean namesFiles) {
    String setting = settings.getConfString(SWITCH, "true").trim();
    if (!setting.equalsIgnoreCase("true") && !setting.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException(SWITCH + " is '" + setting + "', not true or false");
    }
    if (setting.equalsIgnoreCase("false")) {
      return new NativeScan(stock, SWITCH + " is false");
    }
    if (namesFiles) {
      return new NativeScan(stock, "the query asks for input files, and a batch may span several");
    }
    return new NativeScan(stock, whyNot(stock).or(() -> whyUnreadable(stock)).orElse(null));
  }

  private static Optional<String> whyNot(PaimonScan scan) {
    if (scan.metadataFields().length > 0) {
      return Optional.of("it reads the metadata column " + scan.metadataFields()[0].name());
    }
    if (scan.pushedVectorSearch().isDefined()
        || scan.pushedFullTextSearch().isDefined()
        || scan.pushedHybridSearch().isDefined()) {
      return Optional.of("it is a search");
    }
    if (scan.pushedVariantExtractions().nonEmpty() || scan.pushedMapSelectedKeys().nonEmpty()) {
      return Optional.of("it extracts parts of a variant or map");
    }
    for (DataField field : scan.readBuilder().readType().getFields()) {
      if (field.id() == SpecialFields.ROW_ID.id()
          || field.id() == SpecialFields.SEQUENCE_NUMBER.id()) {
        return Optional.of("it reads the system column " + field.name());
      }
      if (!NativeColumn.holds(field.type(), OptionUtils.legacyTimestampMappingEnabled())) {
        return Optional.of("Paimon converts the values of " + field.name() + " for Spark");
      }
    }
    return Optional.empty();
  }

  private static Optional<String> whyUnreadable(PaimonScan scan) {
    try (ColumnarRead read = new ColumnarRead(nativeBuilder(scan), NativeColumn.OUTPUT)) {
      return Arrays.stream(scan.inputSplits())
          .limit(SPLITS_CHECKED)
          .flatMap(split -> read.whyUnreadable(split).stream())
          .findFirst();
    } catch (Unsupported | Unavailable reason) {
      return Optional.of(reason.getMessage());
    }
  }

  private static ReadBuilder nativeBuilder(PaimonScan scan) {
    ReadBuilder builder =
        NativeReadBuilder.strict(scan.table()).withReadType(scan.readBuilder().readType());
    List<String> columns = scan.table().rowType().getFieldNames();
    scan.pushedDataFilters()
        .foreach(
            part -> EngineFilters.meansTheSame(part, columns) ? builder.withFilter(part) : null);
    if (scan.pushedDataFilters().isEmpty()
        && scan.pushedTopN().isEmpty()
        && scan.pushedLimit().isDefined()) {
      builder.withLimit((Integer) scan.pushedLimit().get());
    }
    return builder;
  }

  @Override
  public Batch toBatch() {
    // Anew each time, since a runtime filter plans again.
    return new NativeBatch(stock.toBatch(), stock, refusal == null);
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return refusal == null ? ColumnarSupportMode.SUPPORTED : stock.columnarSupportMode();
  }

  @Override
  public String description() {
    // First, since EXPLAIN cuts long descriptions.
    return (refusal == null ? "Native: true" : "Native: false (" + refusal + ")")
        + ", "
        + stock.description();
  }

  @Override
  public StructType readSchema() {
    return stock.readSchema();
  }

  @Override
  public NamedReference[] filterAttributes() {
    return stock.filterAttributes();
  }

  @Override
  public void filter(Predicate[] predicates) {
    stock.filter(predicates);
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    Stream<CustomMetric> ours = refusal == null ? ScanMetrics.declared() : Stream.empty();
    return Stream.concat(Arrays.stream(stock.supportedCustomMetrics()), ours)
        .toArray(CustomMetric[]::new);
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return stock.reportDriverMetrics();
  }

  /** Equal when Paimon's batches are, but never to one of those, or Spark would keep its plan. */
  private record NativeBatch(Batch stock, PaimonScan scan, boolean isNative) implements Batch {
    @Override
    public boolean equals(Object other) {
      return other instanceof NativeBatch batch
          && isNative == batch.isNative
          && stock.equals(batch.stock);
    }

    @Override
    public int hashCode() {
      return stock.hashCode();
    }

    @Override
    public InputPartition[] planInputPartitions() {
      return stock.planInputPartitions();
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      if (!isNative) {
        return stock.createReaderFactory();
      }
      return new NativeReaderFactory(
          nativeBuilder(scan), stock.createReaderFactory(), scan.readSchema(), scan.table().name());
    }
  }
}
