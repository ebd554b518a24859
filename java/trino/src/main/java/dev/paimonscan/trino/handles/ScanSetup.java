package dev.paimonscan.trino.handles;

import dev.paimonscan.ScanHost;
import io.trino.spi.connector.ConnectorTableCredentials;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/**
 * What all splits of a scan share. It holds secrets, so it travels as the table's credentials,
 * which Trino sends to workers and shows nowhere.
 *
 * @param id equal for the copies of one setup
 * @param tableType Paimon's JSON of all columns
 * @param readType the same for the columns and fields that the readers return
 * @param settings the table's {@code paimon-scan.*} options
 * @param library present unless {@code whyNotNative} is
 * @param paimonsShare a packed {@link PaimonsShare}
 */
public record ScanSetup(
    UUID id,
    String table,
    String tableType,
    String readType,
    Map<String, String> settings,
    Optional<LibraryShare> library,
    Optional<String> whyNotNative,
    byte[] paimonsShare)
    implements ConnectorTableCredentials {
  /**
   * What the native library needs.
   *
   * @param tokenEndMillis present if {@code storage} holds a token that the catalog vended
   */
  public record LibraryShare(
      String descriptor,
      Map<String, String> storage,
      OptionalLong tokenEndMillis,
      ScanHost.FileAccess fileAccess) {
    @Override
    public String toString() {
      return "a descriptor and storage options";
    }
  }

  @Override
  public String toString() {
    return "the setup of a scan of " + table;
  }
}
