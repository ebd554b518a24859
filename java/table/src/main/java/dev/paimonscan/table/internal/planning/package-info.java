/**
 * Sets up Paimon's planner, and keeps from it the filters that it would get wrong. Start at {@code
 * DataPlanning}; metadata tables are planned by {@code MetadataScan}.
 */
package dev.paimonscan.table.internal.planning;
