/**
 * One replace as it stands on storage, and the ways to end it. {@code Job} is its journal, and
 * {@code Ending} takes it forward or back from wherever it stopped.
 */
package dev.paimonscan.write.replace.internal.job;
