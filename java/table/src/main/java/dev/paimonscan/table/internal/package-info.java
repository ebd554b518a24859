/**
 * The parts of the adapter. They are no API, and may change in any release. A read passes through
 * {@code builder}, {@code planning}, {@code descriptor}, {@code reading} and {@code rows}, in that
 * order.
 */
package dev.paimonscan.table.internal;
