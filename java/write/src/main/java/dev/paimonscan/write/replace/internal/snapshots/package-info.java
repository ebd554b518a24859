/**
 * The snapshots and tags that a replace commits, and the commits of others that it must stop or
 * notice. Start at {@code Snapshots}.
 */
package dev.paimonscan.write.replace.internal.snapshots;
