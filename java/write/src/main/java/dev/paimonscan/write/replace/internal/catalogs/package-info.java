/**
 * The steps that depend on the kind of catalog. {@code Host} lists them, and picks the subclass for
 * a filesystem, REST or Hive catalog. The last is in the package {@code hive}.
 */
package dev.paimonscan.write.replace.internal.catalogs;
