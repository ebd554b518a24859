/**
 * Tables that Paimon Java wrote, read from real servers, through the host, and through a relay that
 * breaks requests. Every server runs on the loopback address.
 */
package dev.paimonscan.stores;
