/**
 * The schemas that a replace writes, and how readers find it in them. {@code Definition} makes the
 * new schema. A {@code Pin} is a set of options that ties a schema to its own rows.
 */
package dev.paimonscan.write.replace.internal.schemas;
