package dev.paimonscan.table.internal.engines;

import static dev.paimonscan.table.internal.reading.FallbackReader.unchecked;

import dev.paimonscan.Descriptor;
import dev.paimonscan.MemoryAccount;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.TableHost;
import dev.paimonscan.table.internal.builder.BuilderHandler;
import dev.paimonscan.table.internal.builder.Settings;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.descriptor.DescriptorJson;
import dev.paimonscan.table.internal.descriptor.SplitBytes;
import dev.paimonscan.table.internal.reading.DataFiles;
import dev.paimonscan.table.internal.reading.Fallbacks;
import dev.paimonscan.table.internal.storage.StorageOptions;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;

/**
 * Opens native scans for an engine that holds the table and takes batches in place of rows. The
 * filter is applied as far as it has a translation, so the engine must test the rows again. For
 * paimon-scan's own engine adapters; no API.
 */
public final class ColumnarRead implements AutoCloseable {
  private final TableParts parts;
  private final StorageOptions storage;
  private final Settings settings;
  private final Descriptor descriptor;

  /**
   * Takes a builder from {@link NativeReadBuilder} and the descriptor's {@code output}.
   *
   * @throws Unsupported if no split can be read natively
   */
  public ColumnarRead(ReadBuilder builder, Map<String, Object> output) {
    this(builder, output, false);
  }

  /**
   * With places, two more columns follow those of the read type: an INT that picks one of the
   * split's {@link #filePaths}, and the row's position in that file. Both are NULL for a row that
   * is made of several stored ones.
   */
  public ColumnarRead(ReadBuilder builder, Map<String, Object> output, boolean withPlaces) {
    BuilderHandler handler = BuilderHandler.behind(builder);
    settings = new Settings(handler.table);
    if (!settings.isNative) {
      throw new Unsupported(Settings.SWITCHED_OFF);
    }
    parts = new TableParts(handler.table);
    // This is when decorators check privileges.
    handler.stock.newRead();
    parts.checkDecorators();
    if (parts.isMetadata()) {
      throw new Unsupported("the engine plans $" + parts.systemTable + " with Paimon's own splits");
    }
    if (parts.needsAuthorization()) {
      throw new Unsupported("the catalog may filter its rows or mask its columns");
    }
    DescriptorJson json = new DescriptorJson(parts, handler.query, builder.readType(), true);
    storage = new StorageOptions(parts.own);

    descriptor = Descriptor.parse(json.text(output, withPlaces));
  }

  /** Opens a scan. The table's options overrule {@code budget} and {@code spillFolder}. */
  public Scan open(Split split, long budget, MemoryAccount account, Path spillFolder) {
    ScanOptions options = settings.scanOptions();
    ScanOptions chosen =
        (settings.hasOwnBudget ? options : options.withMemoryBytes(budget))
            .withMemoryAccount(account)
            .withSpillFolder(settings.spillFolder == null ? spillFolder : settings.spillFolder);
    return open(split, chosen);
  }

  /**
   * Why {@link #open} would give the split to Paimon's reader, or empty if it would not. It opens
   * the scan as a worker does, with host I/O and vended tokens, and reads no rows.
   */
  public Optional<String> whyUnreadable(Split split) {
    try {
      open(split, settings.scanOptions()).close();
      return Optional.empty();
    } catch (RuntimeException | Error failure) {
      return Optional.of(fallbackReason(failure).orElseThrow(() -> unchecked(failure)));
    }
  }

  /**
   * The reason to give a split to Paimon's reader after this failure of the constructor, of {@link
   * #open} or of a scan that has returned no row. Empty if the failure stands: a cancellation, a
   * denial or a damaged file.
   */
  public static Optional<String> fallbackReason(Throwable failure) {
    return Fallbacks.reason(failure);
  }

  /** The split's data files, as Paimon spells them. */
  public List<String> filePaths(Split split) {
    DataFiles files = new DataFiles(parts, Collections.singletonList(split));
    return IntStream.range(0, files.count())
        .mapToObj(number -> files.path(number).toString())
        .collect(Collectors.toList());
  }

  private Scan open(Split split, ScanOptions chosen) {
    return descriptor.open(
        Collections.singletonList(SplitBytes.of(split, parts)),
        storage.lastSeen(),
        chosen.withHost(new TableHost(parts.own, storage)));
  }

  /** Counts and logs a split that the engine gave to Paimon's reader. */
  public static void recordFallback(String table, String reason) {
    Fallbacks.record(table, reason);
  }

  @Override
  public void close() {
    descriptor.close();
  }
}
