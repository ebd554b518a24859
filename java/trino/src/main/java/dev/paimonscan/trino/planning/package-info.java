/** Turns a table handle into splits, and into the setup that workers read them with. */
package dev.paimonscan.trino.planning;
