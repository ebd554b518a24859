/** Paimon's types, values and predicates, and their counterparts in Trino. */
package dev.paimonscan.trino.types;
