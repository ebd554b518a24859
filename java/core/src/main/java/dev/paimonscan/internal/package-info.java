/**
 * The bridge to the native library, shared by paimon-scan's own modules. It is no API and may
 * change in any release.
 *
 * <p>Classes with native methods belong in this module: the JVM looks for a native method only in
 * the libraries of the classloader that defined its class.
 */
package dev.paimonscan.internal;
