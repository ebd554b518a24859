/**
 * Reads and writes a replace's small files on any store, and keeps track of the files that its
 * writers have made.
 */
package dev.paimonscan.write.replace.internal.files;
