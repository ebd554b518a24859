/** Queries on a coordinator and two workers, which load the connector from its plug-in folder. */
package dev.paimonscan.cluster;
