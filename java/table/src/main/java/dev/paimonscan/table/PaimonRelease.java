package dev.paimonscan.table;

import dev.paimonscan.ScanException.Unsupported;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.apache.paimon.table.Table;

/**
 * The Paimon release on the class path. It is told by its classes, since shading can drop a jar's
 * version.
 */
enum PaimonRelease {
  V1_3("1.3", "org.apache.paimon.table.system.RowTrackingTable"),
  V1_4("1.4", "org.apache.paimon.table.source.QueryAuthSplit"),
  V2_0("2.0", "org.apache.paimon.table.source.SplitSerializer"),
  V2_1("2.1", "org.apache.paimon.table.system.FileIndexesTable");

  private static final String DECLARED = declaredVersion();
  private static final PaimonRelease HOST = newestPresent();

  final String number;
  private final String firstToHave;

  PaimonRelease(String number, String firstToHave) {
    this.number = number;
    this.firstToHave = firstToHave;
  }

  /** Refuses a release whose read rules we do not know. */
  static PaimonRelease host() {
    if (HOST == null) {
      throw new Unsupported(
          "Paimon " + (DECLARED == null ? "before 1.3" : DECLARED) + " is not one of 1.3 to 2.1");
    }
    return HOST;
  }

  static boolean hostIsBefore(PaimonRelease release) {
    return host().compareTo(release) < 0;
  }

  private static PaimonRelease newestPresent() {
    PaimonRelease newest = null;
    for (PaimonRelease release : values()) {
      if (Table.class.getResource("/" + release.firstToHave.replace('.', '/') + ".class") != null) {
        newest = release;
      }
    }
    boolean confirmed =
        newest != null && (DECLARED == null || DECLARED.matches(newest.number + "[.-].*"));
    return confirmed ? newest : null;
  }

  private static String declaredVersion() {
    try (InputStream in =
        Table.class.getResourceAsStream(
            "/META-INF/maven/org.apache.paimon/paimon-core/pom.properties")) {
      Properties properties = new Properties();
      if (in != null) {
        properties.load(in);
      }
      return properties.getProperty("version");
    } catch (IOException e) {
      return null;
    }
  }
}
