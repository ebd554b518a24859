/** The values that Trino sends from the coordinator to workers, as JSON. */
package dev.paimonscan.trino.handles;
