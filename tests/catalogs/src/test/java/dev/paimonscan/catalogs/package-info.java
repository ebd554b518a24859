/**
 * Tests that dropping the catalog changes no rows and no refusals. Each test class starts a server
 * and runs scenarios, which plan reads into {@code Reads}. Then the server is stopped, and one
 * {@code Worker} JVM with only the facade and Arrow reads them all.
 */
package dev.paimonscan.catalogs;
