package dev.paimonscan.write.replace;

import dev.paimonscan.write.replace.internal.paimon.Copies;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.TableCommitImpl;

/** A handle whose wrapped table has a {@link GenerationEnvironment}. */
abstract class EnvironmentTable extends GenerationTable {
  private static final long serialVersionUID = 1L;

  EnvironmentTable(FileStoreTable table, Generation generation) {
    super(table, generation);
  }

  static FileStoreTable of(Generation generation) {
    return new BoundTable(
        Copies.withEnvironment(generation.stock, new GenerationEnvironment(generation)),
        generation);
  }

  @Override
  final FileStoreTable unbound() {
    return Copies.withEnvironment(wrapped, catalogEnvironment());
  }

  @Override
  public final TableCommitImpl newCommit(String user) {
    checkNotTravelled();
    return wrapped.newCommit(user);
  }

  /** Ours would be wrong for any other table that is made with it. */
  @Override
  public final CatalogEnvironment catalogEnvironment() {
    return generation.stock.catalogEnvironment();
  }
}
