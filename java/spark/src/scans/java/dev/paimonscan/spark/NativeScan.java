package dev.paimonscan.spark;

import dev.paimonscan.compat.OwnOptions;
import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.internal.engines.ColumnarRead;
import dev.paimonscan.table.internal.engines.EngineFilters;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.paimon.predicate.TopN;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.SparkV2FilterConverter;
import org.apache.paimon.spark.util.OptionUtils;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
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
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Paimon's scan, which still does all planning, with native readers unless {@code refusal} says why
 * not. It is a value, because Spark compares scans to reuse exchanges.
 */
final class NativeScan implements SupportsRuntimeV2Filtering {
  private static final String SESSION_PREFIX = "spark.";
  static final String SWITCH = SESSION_PREFIX + OwnOptions.NATIVE_ENABLED;

  /** A later split that cannot be read natively falls back on its executor. */
  private static final int SPLITS_CHECKED = 16;

  /** Every task parses a join's keys, and more than this seldom let it skip a page. */
  private static final int MOST_JOIN_KEYS = 50_000;

  private final PaimonScan stock;

  /** The tests that joins have given while the query ran. */
  private final List<org.apache.paimon.predicate.Predicate> joinFilters = new ArrayList<>();

  /** The {@code paimon-scan.*} options that the session sets for all tables. */
  private final Map<String, String> sessionOptions = new HashMap<>();

  private final String refusal;

  /** Whether tasks read pieces of splits, so that the rows of a bucket are no longer together. */
  final boolean isCut;

  private final MetadataColumns metadata;

  /**
   * {@code microBatch} has a stream's splits, and is {@code null} in a batch query. {@code
   * objection} is the query's reason for Paimon's reader, or {@code null}.
   */
  NativeScan(
      PaimonScan stock,
      List<Split> microBatch,
      SQLConf settings,
      boolean namesFiles,
      String objection,
      boolean mayCut) {
    this.stock = stock;
    metadata = new MetadataColumns(stock, namesFiles);
    if (!isSwitchedOn(settings)) {
      refusal = SWITCH + " is false";
      isCut = false;
      return;
    }
    takeSessionOptions(asMap(settings));
    OwnOptions.check(stock.table().options().keySet());
    refusal =
        objection != null
            ? objection
            : whyNot(stock).orElseGet(() -> whyUnreadable(microBatch).orElse(null));
    // Should a piece fall back, Paimon could not make its metadata columns.
    isCut =
        mayCut
            && refusal == null
            && stock.metadataFields().length == 0
            && new PiecePartitions(stock, nativeBuilder()).cutsAny();
  }

  /** Whether it reads columns that tell rows apart by where or when they were written. */
  static boolean readsMetadata(PaimonScan scan) {
    return scan.metadataFields().length > 0
        || scan.readBuilder().readType().containsField(SpecialFields.ROW_ID.id())
        || scan.readBuilder().readType().containsField(SpecialFields.SEQUENCE_NUMBER.id());
  }

  static boolean isSwitchedOn(SQLConf settings) {
    return OwnOptions.isOn(asMap(settings), SWITCH, true);
  }

  private static Map<String, String> asMap(SQLConf settings) {
    Map<String, String> session = new HashMap<>();
    settings.getAllConfs().foreach(setting -> session.put(setting._1(), setting._2()));
    return session;
  }

  private void takeSessionOptions(Map<String, String> session) {
    session.forEach(
        (key, value) -> {
          if (key.startsWith(SESSION_PREFIX) && !key.equals(SWITCH)) {
            sessionOptions.put(key.substring(SESSION_PREFIX.length()), value);
          }
        });
    OwnOptions.check(sessionOptions.keySet());
    sessionOptions.keySet().removeIf(key -> !key.startsWith("paimon-scan."));
  }

  static boolean isSearch(PaimonScan scan) {
    return scan.pushedVectorSearch().isDefined()
        || scan.pushedFullTextSearch().isDefined()
        || scan.pushedHybridSearch().isDefined();
  }

  private static Optional<String> whyNot(PaimonScan scan) {
    if (isSearch(scan)) {
      return Optional.of("it is a search");
    }
    for (StructField field : scan.metadataFields()) {
      if (!MetadataColumns.knows(field)) {
        return Optional.of("it reads the metadata column " + field.name());
      }
    }
    for (DataField field : scan.readBuilder().readType().getFields()) {
      if (!NativeColumn.holds(field.type(), OptionUtils.legacyTimestampMappingEnabled())) {
        return Optional.of("Paimon converts the values of " + field.name() + " for Spark");
      }
    }
    return Optional.empty();
  }

  private Optional<String> whyUnreadable(List<Split> microBatch) {
    ReadBuilder builder = nativeBuilder();
    List<Split> splits = microBatch != null ? microBatch : Arrays.asList(stock.inputSplits());
    try (ColumnarRead read = metadata.newRead(builder)) {
      return splits.stream()
          .limit(SPLITS_CHECKED)
          .map(read::whyUnreadable)
          .filter(Optional::isPresent)
          .findFirst()
          .map(Optional::get);
    } catch (RuntimeException | Error failure) {
      Optional<String> reason = ColumnarRead.fallbackReason(failure);
      if (!reason.isPresent()) {
        throw failure;
      }
      return reason;
    }
  }

  /** Native readers in place of Paimon's, unless the scan is refused. */
  PartitionReaderFactory readers(PartitionReaderFactory paimons) {
    return refusal == null
        ? new NativeReaderFactory(
            nativeBuilder(), paimons, stock.readSchema(), metadata, stock.table().name())
        : paimons;
  }

  private ReadBuilder nativeBuilder() {
    Table table = sessionOptions.isEmpty() ? stock.table() : stock.table().copy(sessionOptions);
    ReadBuilder builder =
        NativeReadBuilder.strict(table).withReadType(stock.readBuilder().readType());
    List<String> columns = table.rowType().getFieldNames();
    stock
        .pushedDataFilters()
        .foreach(
            part -> EngineFilters.forRows(part, table, columns, true).map(builder::withFilter));
    joinFilters.stream()
        .filter(part -> EngineFilters.meansTheSame(part, columns))
        .forEach(builder::withFilter);
    if (!stock.pushedDataFilters().isEmpty()) {
      return builder;
    }
    if (stock.pushedTopN().isDefined()) {
      TopN top = stock.pushedTopN().get();
      if (EngineFilters.comparesTheSame(top.orders().get(0).field().type())) {
        builder.withTopN(top);
      }
    } else if (stock.pushedLimit().isDefined()) {
      builder.withLimit((Integer) stock.pushedLimit().get());
    }
    return builder;
  }

  @Override
  public Batch toBatch() {
    // Anew each time, since a runtime filter plans again.
    return new NativeBatch(stock.toBatch());
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return refusal == null ? ColumnarSupportMode.SUPPORTED : stock.columnarSupportMode();
  }

  @Override
  public String description() {
    // First, since EXPLAIN cuts long descriptions.
    return (refusal == null ? "Native: true" : "Native: false (" + refusal + ")")
        + (isCut ? ", Pieces: true, " : ", ")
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
    SparkV2FilterConverter converter = new SparkV2FilterConverter(stock.table().rowType());
    for (Predicate test : predicates) {
      if (refusal == null && test.children().length <= MOST_JOIN_KEYS) {
        converter.convert(test, true).foreach(joinFilters::add);
      }
    }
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

  @Override
  public boolean equals(Object other) {
    return other instanceof NativeScan
        && stock.equals(((NativeScan) other).stock)
        && metadata.namesFiles == ((NativeScan) other).metadata.namesFiles
        && isCut == ((NativeScan) other).isCut
        && Objects.equals(refusal, ((NativeScan) other).refusal);
  }

  @Override
  public int hashCode() {
    return stock.hashCode();
  }

  /** Equal when Paimon's batches are, but never to one of those, or Spark would keep its plan. */
  private final class NativeBatch implements Batch {
    private final Batch paimons;
    private final boolean isNative = refusal == null;
    private final boolean hasPieces = isCut;
    private final boolean namesFiles = metadata.namesFiles;

    NativeBatch(Batch paimons) {
      this.paimons = paimons;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof NativeBatch
          && isNative == ((NativeBatch) other).isNative
          && namesFiles == ((NativeBatch) other).namesFiles
          && hasPieces == ((NativeBatch) other).hasPieces
          && paimons.equals(((NativeBatch) other).paimons);
    }

    @Override
    public int hashCode() {
      return paimons.hashCode();
    }

    @Override
    public InputPartition[] planInputPartitions() {
      InputPartition[] whole = paimons.planInputPartitions();
      return hasPieces ? new PiecePartitions(stock, nativeBuilder()).from(whole) : whole;
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return readers(paimons.createReaderFactory());
    }
  }
}
