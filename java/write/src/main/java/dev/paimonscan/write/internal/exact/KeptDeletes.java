package dev.paimonscan.write.internal.exact;

import java.io.IOException;
import java.util.List;
import org.apache.paimon.compact.CompactResult;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.mergetree.SortedRun;
import org.apache.paimon.mergetree.compact.CompactRewriter;

/**
 * Compacts without dropping retractions, whose sequences and values still bear on later records.
 */
final class KeptDeletes implements CompactRewriter {
  private final CompactRewriter stock;

  KeptDeletes(CompactRewriter stock) {
    this.stock = stock;
  }

  @Override
  public CompactResult rewrite(int level, boolean dropDelete, List<List<SortedRun>> sections)
      throws Exception {
    return stock.rewrite(level, false, sections);
  }

  @Override
  public CompactResult upgrade(int level, DataFileMeta file) throws Exception {
    return stock.upgrade(level, file);
  }

  @Override
  public void close() throws IOException {
    stock.close();
  }
}
