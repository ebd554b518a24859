package dev.paimonscan.arrow;

import dev.paimonscan.Scan;
import java.io.IOException;
import java.util.Objects;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A scan as an {@link ArrowReader}. Batches are not copied, and each is released when the next is
 * loaded, unless its vectors were transferred. A scan's failures pass through unchanged, as {@link
 * dev.paimonscan.ScanException}.
 */
public final class ScanArrowReader extends ArrowReader {
  private final Scan scan;

  /** Takes over the scan: closing the reader closes it. */
  public ScanArrowReader(Scan scan, BufferAllocator allocator) {
    super(Objects.requireNonNull(allocator));
    this.scan = Objects.requireNonNull(scan);
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    VectorSchemaRoot root = getVectorSchemaRoot();
    root.clear();
    try (ArrowArray array = ArrowArray.allocateNew(allocator)) {
      if (!scan.next(array.memoryAddress())) {
        return false;
      }
      Data.importIntoVectorSchemaRoot(allocator, array, root, null);
      return true;
    }
  }

  /** The bytes fetched from storage. */
  @Override
  public long bytesRead() {
    return scan.metrics().get("bytesRead");
  }

  @Override
  protected Schema readSchema() {
    try (ArrowSchema schema = ArrowSchema.allocateNew(allocator)) {
      scan.exportSchema(schema.memoryAddress());
      return Data.importSchema(allocator, schema, null);
    }
  }

  @Override
  protected void closeReadSource() {
    scan.close();
  }
}
