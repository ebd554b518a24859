package dev.paimonscan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paimonscan.internal.Handle;
import dev.paimonscan.internal.HostCalls;
import dev.paimonscan.internal.Memory;
import dev.paimonscan.internal.Native;
import dev.paimonscan.internal.ScanSettings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * A parsed descriptor: a table, and what to read of it. It is thread-safe, and meant to be parsed
 * once and opened many times. One that is never closed is freed some time after it is collected.
 */
public final class Descriptor implements AutoCloseable {
  private final Handle handle;

  private Descriptor(Handle handle) {
    this.handle = handle;
  }

  /**
   * Parses a descriptor's JSON. The first call loads the native library.
   *
   * @throws ScanException.Invalid if the JSON is malformed
   * @throws ScanException.Unsupported if the table or the query cannot be read exactly
   * @throws ScanException.Unavailable if the native library cannot be loaded
   */
  public static Descriptor parse(String json) {
    byte[] utf8 = json.getBytes(UTF_8);
    return new Descriptor(Handle.ofDescriptor(() -> Native.parse(utf8)));
  }

  /** Fills the {@code ArrowSchema} at this address with a struct type. The caller releases it. */
  public void exportSchema(long schemaAddress) {
    handle.run(id -> Native.exportSchema(id, schemaAddress));
  }

  /**
   * The capability check: why this split cannot be read, or empty if it can. It reads no rows.
   *
   * @throws ScanException.Invalid if the split is malformed
   */
  public Optional<String> whyUnreadable(byte[] split, Map<String, String> storageOptions) {
    String[] storage = Native.keysAndValues(storageOptions);
    try {
      handle.run(id -> Native.check(id, split, storage));
      return Optional.empty();
    } catch (ScanException.Unsupported refusal) {
      return Optional.of(refusal.getMessage());
    }
  }

  /** Opens a scan with the default options. */
  public Scan open(List<byte[]> splits, Map<String, String> storageOptions) {
    return open(splits, storageOptions, ScanOptions.defaults());
  }

  /**
   * Opens a scan that reads the splits in order, as one stream. It may outlive this descriptor.
   *
   * @throws ScanException.Unsupported if any of the splits cannot be read exactly
   */
  public Scan open(List<byte[]> splits, Map<String, String> storageOptions, ScanOptions options) {
    byte[][] splitBytes = splits.toArray(new byte[0][]);
    String[] storage = Native.keysAndValues(storageOptions);
    ScanSettings settings = options.settings();
    ScanHost host = options.host();
    ScanHost.FileAccess access = host == null ? null : Objects.requireNonNull(host.fileAccess());
    long account = Memory.open(options.memoryAccount());
    LongSupplier open =
        () ->
            HostCalls.serving(
                host,
                () ->
                    handle.call(
                        id -> Native.open(id, splitBytes, storage, settings, account, access)));
    try {
      return new Scan(Handle.ofScan(open, () -> Memory.close(account)).servedBy(host));
    } catch (RuntimeException failure) {
      Memory.close(account);
      throw failure;
    }
  }

  /** Frees the descriptor. Open scans go on. Closing again does nothing. */
  @Override
  public void close() {
    handle.close();
  }
}
