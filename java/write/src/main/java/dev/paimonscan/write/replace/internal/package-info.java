/**
 * The steps of a replace. They are no API, and may change in any release. Start at the package
 * {@code job}.
 */
package dev.paimonscan.write.replace.internal;
