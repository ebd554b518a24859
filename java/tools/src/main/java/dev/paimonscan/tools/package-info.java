/**
 * Commands for trying the native reader: {@code sample} shows a plan crossing to a worker that has
 * no Paimon class, {@code verify} compares both readers on a table, and {@code bench} times them.
 * Start at {@link dev.paimonscan.tools.Main}.
 */
package dev.paimonscan.tools;
