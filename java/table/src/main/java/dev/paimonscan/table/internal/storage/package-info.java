/**
 * Finds the storage options of a table's {@code FileIO}, and the threads that read through it.
 * Start at {@code StorageOptions}.
 */
package dev.paimonscan.table.internal.storage;
