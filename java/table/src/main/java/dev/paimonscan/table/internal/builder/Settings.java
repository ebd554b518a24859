package dev.paimonscan.table.internal.builder;

import dev.paimonscan.ScanException;
import dev.paimonscan.ScanOptions;
import dev.paimonscan.compat.OwnOptions;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import java.util.function.Function;
import org.apache.paimon.options.MemorySize;
import org.apache.paimon.table.Table;

/** A table's {@code paimon-scan.*} options. A mistake in them is the user's, and no fallback. */
public final class Settings {
  public static final String SWITCHED_OFF = OwnOptions.NATIVE_ENABLED + " is false";

  public final boolean isNative;
  public final boolean reusesArrays;

  public final boolean hasOwnBudget;

  /** {@code null} if the table names none. */
  public final Path spillFolder;

  private final Map<String, String> options;
  private ScanOptions scan = ScanOptions.defaults();

  public Settings(Table table) {
    this(TableParts.optionsOf(table));
  }

  public Settings(Map<String, String> options) {
    this.options = options;
    try {
      OwnOptions.check(options.keySet());
      isNative = OwnOptions.isOn(options, OwnOptions.NATIVE_ENABLED, true);
      reusesArrays = OwnOptions.isOn(options, OwnOptions.REUSE_ARRAYS, false);
      OwnOptions.isOn(options, OwnOptions.HOST_IO, false);
    } catch (IllegalArgumentException e) {
      throw new ScanException.Invalid(e.getMessage());
    }
    hasOwnBudget = options.containsKey(OwnOptions.MEMORY);
    spillFolder = parsed(OwnOptions.SPILL_FOLDER, Paths::get, null);
    apply(OwnOptions.MEMORY, text -> scan.withMemoryBytes(MemorySize.parse(text).getBytes()));
    apply(OwnOptions.BATCH_ROWS, text -> scan.withBatchRows(Integer.parseInt(text.trim())));
    apply(OwnOptions.THREADS, text -> scan.withThreads(Integer.parseInt(text.trim())));
    apply(OwnOptions.DUMP_FOLDER, text -> scan.withDumpFolder(Paths.get(text)));
    apply(OwnOptions.QUERY_ID, text -> scan.withQueryId(text));
  }

  public ScanOptions scanOptions() {
    return scan;
  }

  private void apply(String key, Function<String, ScanOptions> change) {
    scan = parsed(key, change, scan);
  }

  private <T> T parsed(String key, Function<String, T> parser, T unset) {
    String value = options.get(key);
    try {
      return value == null ? unset : parser.apply(value);
    } catch (IllegalArgumentException e) {
      throw new ScanException.Invalid("the option " + key + " cannot be '" + value + "'");
    }
  }
}
