package dev.paimonscan.write.replace.internal.paimon;

import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.privilege.PrivilegeChecker;
import org.apache.paimon.privilege.PrivilegedCatalog;

/** What a catalog checks on the client before a replace, on Paimon 2.0. */
final class Privileges {
  private Privileges() {}

  /** A replace takes what dropping and creating would. */
  static void check(Catalog decorator, Identifier identifier) {
    if (decorator instanceof PrivilegedCatalog) {
      PrivilegeChecker checker =
          ((PrivilegedCatalog) decorator).privilegeManager().getPrivilegeChecker();
      checker.assertCanDropTable(identifier);
      checker.assertCanCreateTable(identifier.getDatabaseName());
    }
  }
}
