/**
 * Real catalog servers for tests, inside the test's JVM and on the loopback address: {@link
 * dev.paimonscan.servers.HiveMetastore} and {@link dev.paimonscan.servers.RestServer}. Another
 * module gets them by depending on this one, and brings its own Paimon and Hadoop.
 */
package dev.paimonscan.servers;
