package dev.paimonscan.write.replace;

import dev.paimonscan.compat.ReplaceInternals;
import org.apache.paimon.table.CatalogEnvironment;

/** A copy of a catalog's environment, from Paimon 2.0 on. */
abstract class CopiedEnvironment extends CatalogEnvironment {
  private static final long serialVersionUID = 1L;

  CopiedEnvironment(CatalogEnvironment own) {
    super(
        own.identifier(),
        own.uuid(),
        own.catalogLoader(),
        own.lockFactory(),
        own.lockContext(),
        own.catalogContext(),
        own.supportsVersionManagement(),
        ReplaceInternals.MODIFIES_PARTITIONS.<Boolean>get(own));
  }
}
