package dev.paimonscan.write.internal.buckets;

import org.apache.paimon.CoreOptions;
import org.apache.paimon.bucket.BucketFunction;
import org.apache.paimon.casting.DefaultValueRow;
import org.apache.paimon.codegen.CodeGenUtils;
import org.apache.paimon.codegen.Projection;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.schema.TableSchema;

/** Finds where the writer will put a row, which is after it has applied the columns' defaults. */
public final class BucketRouter {
  private final BucketLayout layout;
  private final DefaultValueRow defaults;
  private final Projection partitionOf;
  private final Projection bucketKeyOf;
  private final BucketFunction function;

  private InternalRow row;
  private BinaryRow partition;

  public BucketRouter(TableSchema schema, BucketLayout layout) {
    this.layout = layout;
    defaults = DefaultValueRow.create(schema.logicalRowType());
    partitionOf = CodeGenUtils.newProjection(schema.logicalRowType(), schema.partitionKeys());
    bucketKeyOf = CodeGenUtils.newProjection(schema.logicalRowType(), schema.bucketKeys());
    function =
        BucketFunction.create(new CoreOptions(schema.options()), schema.logicalBucketKeyType());
  }

  /** Moves to a row. What the other methods return holds until the next call. */
  public BucketRouter at(InternalRow given) {
    row = defaults == null ? given : defaults.replaceRow(given);
    partition = partitionOf.apply(row);
    return this;
  }

  public BinaryRow partition() {
    return partition;
  }

  public int count() {
    return layout.count(partition);
  }

  public int bucket() {
    return function.bucket(bucketKeyOf.apply(row), count());
  }
}
