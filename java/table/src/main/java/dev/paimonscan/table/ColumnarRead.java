package dev.paimonscan.table;

import dev.paimonscan.Descriptor;
import dev.paimonscan.MemoryAccount;
import dev.paimonscan.Scan;
import dev.paimonscan.ScanException.Unsupported;
import dev.paimonscan.ScanOptions;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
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
  private final ScanOptions options;
  private final Descriptor descriptor;
  private Map<String, String> checkedWith;

  /**
   * Takes a builder from {@link NativeReadBuilder} and the descriptor's {@code output}.
   *
   * @throws Unsupported if no split can be read natively
   */
  public ColumnarRead(ReadBuilder builder, Map<String, Object> output) {
    BuilderHandler handler = BuilderHandler.behind(builder);
    PaimonRelease.host();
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
    options = NativeTableRead.scanOptions(parts.own.options());
    descriptor = Descriptor.parse(json.text(output));
  }

  /** Opens a scan. The table's options overrule {@code budget} and {@code spillFolder}. */
  public Scan open(Split split, long budget, MemoryAccount account, Path spillFolder) {
    String folder = parts.own.options().get(NativeTableRead.SPILL_OPTION);
    boolean hasOwnBudget = parts.own.options().containsKey(NativeTableRead.MEMORY_OPTION);
    ScanOptions chosen =
        (hasOwnBudget ? options : options.withMemoryBytes(budget))
            .withMemoryAccount(account)
            .withSpillFolder(folder == null ? spillFolder : Paths.get(folder));
    return open(split, chosen);
  }

  /** Why the split cannot be read natively, or empty if it can. It reads no rows. */
  public Optional<String> whyUnreadable(Split split) {
    try {
      if (checkedWith == null) {
        checkedWith = storage.with(null);
      }
      if (descriptor.whyUnreadable(SplitBytes.of(split, parts), checkedWith).isPresent()) {
        // That check knows no host, which may serve a store that the library refuses.
        open(split, options).close();
      }
      return Optional.empty();
    } catch (Unsupported refusal) {
      return Optional.of(refusal.getMessage());
    }
  }

  private Scan open(Split split, ScanOptions chosen) {
    return descriptor.open(
        Collections.singletonList(SplitBytes.of(split, parts)),
        storage.with(null),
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
