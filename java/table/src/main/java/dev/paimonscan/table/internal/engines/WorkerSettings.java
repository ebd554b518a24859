package dev.paimonscan.table.internal.engines;

import dev.paimonscan.ScanOptions;
import dev.paimonscan.table.internal.builder.Settings;
import java.util.Map;
import java.util.Optional;

/**
 * A table's {@code paimon-scan.*} options, for a worker that holds no table. For paimon-scan's own
 * engine adapters; no API.
 */
public final class WorkerSettings {
  private final Settings settings;

  /**
   * Takes the table's options.
   *
   * @throws dev.paimonscan.ScanException.Invalid if one of ours is misspelt or does not parse
   */
  public WorkerSettings(Map<String, String> options) {
    settings = new Settings(options);
  }

  /** The reason to give every split to Paimon's reader, if the options ask for that. */
  public Optional<String> whyNotNative() {
    return settings.isNative ? Optional.empty() : Optional.of(Settings.SWITCHED_OFF);
  }

  /** The options of a scan. A budget in the table's options overrules {@code budget}. */
  public ScanOptions scanOptions(long budget) {
    ScanOptions own = settings.scanOptions();
    ScanOptions sized = settings.hasOwnBudget ? own : own.withMemoryBytes(budget);
    return settings.spillFolder == null ? sized : sized.withSpillFolder(settings.spillFolder);
  }
}
