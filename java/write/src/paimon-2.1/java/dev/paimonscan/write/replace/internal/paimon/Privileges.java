package dev.paimonscan.write.replace.internal.paimon;

import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;

/** What a catalog checks on the client before a replace, on Paimon 2.1. */
final class Privileges {
  private Privileges() {}

  static void check(Catalog decorator, Identifier identifier) {
    // This line has no catalog that checks them on the client.
  }
}
