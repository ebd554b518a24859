/** Paimon's catalog, and the tables that one transaction sees. Only the coordinator has them. */
package dev.paimonscan.trino.catalog;
