package dev.paimonscan.catalogs;

import org.apache.paimon.table.Table;

/** What the Paimon release on the class path has. */
final class Release {
  /** From 1.4. */
  static final boolean HAS_MASKS = has("table/source/QueryAuthSplit");

  /** Up to 2.0. */
  static final boolean HAS_PRIVILEGES = has("privilege/PrivilegedCatalog");

  private Release() {}

  private static boolean has(String name) {
    return Table.class.getResource("/org/apache/paimon/" + name + ".class") != null;
  }
}
