package dev.paimonscan.write.replace;

import dev.paimonscan.write.internal.DecoratedTable;
import dev.paimonscan.write.replace.internal.paimon.PaimonLine;
import dev.paimonscan.write.replace.internal.schemas.Pins;
import dev.paimonscan.write.replace.internal.schemas.TimeTravel;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.paimon.CoreOptions.StartupMode;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataTableScan;
import org.apache.paimon.table.source.StreamDataTableScan;

/**
 * Keeps a table handle with the {@link Generation} that it was loaded under, and otherwise leaves
 * all to Paimon. Each line's {@link BoundTable} adds the check of commits and of the latest
 * snapshot.
 */
abstract class GenerationTable extends DecoratedTable {
  private static final long serialVersionUID = 1L;

  final Generation generation;

  GenerationTable(FileStoreTable table, Generation generation) {
    super(table);
    this.generation = generation;
  }

  /** The wrapped table with nothing of ours in it. */
  abstract FileStoreTable unbound();

  @Override
  protected FileStoreTable around(FileStoreTable copy) {
    return new BoundTable(copy, generation);
  }

  @Override
  public FileStoreTable copy(Map<String, String> options) {
    return derive(
        table -> {
          boolean stays = branch().equals(options.getOrDefault("branch", branch()));
          FileStoreTable then = stays ? TimeTravel.across(table, options) : null;
          if (then != null) {
            return then;
          }
          FileStoreTable copy = table.copy(options);
          if (stays && isAcrossAReplace(copy.schema(), schema())) {
            // Paimon has found a snapshot that was not there, or not readable, a moment ago.
            throw generation.replaced();
          }
          return copy;
        });
  }

  @Override
  public FileStoreTable copy(TableSchema schema) {
    return derive(table -> table.copy(schema));
  }

  @Override
  public FileStoreTable copyWithoutTimeTravel(Map<String, String> options) {
    return derive(table -> table.copyWithoutTimeTravel(options));
  }

  @Override
  public FileStoreTable switchToBranch(String branch) {
    return derive(table -> table.switchToBranch(branch));
  }

  /** Paimon would give the new columns the old options. */
  @Override
  public FileStoreTable copyWithLatestSchema() {
    FileStoreTable copy = wrapped.copyWithLatestSchema();
    if (Pins.after(PaimonLine.schemas(wrapped), schema().id()) != null) {
      throw generation.replaced();
    }
    return around(copy);
  }

  @Override
  public DataTableScan newScan() {
    if (coreOptions().startupMode() == StartupMode.INCREMENTAL) {
      Changes.checkRange(wrapped);
    }
    return wrapped.newScan();
  }

  @Override
  public StreamDataTableScan newStreamScan() {
    return Changes.checkedStream(wrapped, generation);
  }

  @Override
  public void rollbackTo(long snapshotId) {
    new Rollbacks(generation).checkSnapshot(snapshotId);
    wrapped.rollbackTo(snapshotId);
  }

  @Override
  public void rollbackTo(String tag) {
    new Rollbacks(generation).checkTag(tag);
    wrapped.rollbackTo(tag);
  }

  @Override
  public void fastForward(String branch) {
    new Rollbacks(generation).checkFastForward(branch);
    wrapped.fastForward(branch);
  }

  /** On Paimon 1.3, equal tables have different ones. */
  @Override
  public int hashCode() {
    return location().hashCode();
  }

  /** The files of a handle that has travelled across a replace would have the wrong shape. */
  final void checkNotTravelled() {
    if (isAcrossAReplace(schema(), generation.stock.schema())) {
      throw new UnsupportedOperationException(
          "Cannot write " + name() + " at a snapshot on the other side of a replace");
    }
  }

  private boolean isAcrossAReplace(TableSchema one, TableSchema other) {
    return Pins.separate(PaimonLine.schemas(wrapped), one.id(), other.id());
  }

  /** A replace concerns one branch, so a copy on another is Paimon's own. */
  private FileStoreTable derive(UnaryOperator<FileStoreTable> copying) {
    FileStoreTable copy = copying.apply(wrapped);
    return copy.coreOptions().branch().equals(branch()) ? around(copy) : copying.apply(unbound());
  }

  private String branch() {
    return coreOptions().branch();
  }
}
