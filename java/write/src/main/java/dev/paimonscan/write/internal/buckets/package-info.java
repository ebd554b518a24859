/**
 * Bucket counts per partition, with no engine. A job reads the {@code BucketLayout} once, sends
 * rows by a {@code BucketRouter} to {@code WritersByCount}, and is stopped by {@code GuardedTable}
 * once its layout is stale.
 */
package dev.paimonscan.write.internal.buckets;
