/**
 * Writes a table, a query and its splits in the forms that the library takes. Start at {@code
 * DescriptorJson}.
 */
package dev.paimonscan.table.internal.descriptor;
