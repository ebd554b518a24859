package dev.paimonscan.table;

import dev.paimonscan.ScanException;
import dev.paimonscan.ScanHost;
import dev.paimonscan.table.internal.builder.BuilderHandler;
import dev.paimonscan.table.internal.builder.Generation;
import dev.paimonscan.table.internal.builder.TableParts;
import dev.paimonscan.table.internal.descriptor.DescriptorJson;
import dev.paimonscan.table.internal.descriptor.SplitBytes;
import dev.paimonscan.table.internal.pieces.Pieces;
import dev.paimonscan.table.internal.planning.FallbackPartitions;
import dev.paimonscan.table.internal.storage.StorageOptions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;

/**
 * All that workers need to read a table with no catalog and no Paimon class: a descriptor, splits
 * and storage options. Authorization and the choice of snapshot have happened by the time a plan
 * exists. Planning loads no native code.
 *
 * <pre>{@code
 * ScanPlan plan = ScanPlan.of(NativeReadBuilder.strict(table).withFilter(filter));
 * // On a worker:
 * Descriptor.parse(plan.descriptor()).open(plan.splits(), plan.storageOptions());
 * }</pre>
 */
public final class ScanPlan {
  private final TableParts parts;
  private final DescriptorJson descriptor;
  private final StorageOptions storage;
  private final List<? extends Split> planned;
  private final List<byte[]> splits = new ArrayList<>();

  private ScanPlan(ReadBuilder builder, List<? extends Split> planned) {
    BuilderHandler handler = BuilderHandler.of(builder);
    parts = new TableParts(handler.table);
    // Workers will not ask for a read, which is when decorators check privileges.
    handler.stock.newRead();
    parts.checkDecorators();
    descriptor = new DescriptorJson(parts, handler.query, builder.readType(), true);
    storage = new StorageOptions(parts.own).completed();
    if (planned == null) {
      planned = builder.newScan().plan().splits();
      if (parts.branches.size() == 2) {
        planned = FallbackPartitions.withoutOverlap(planned);
      }
    }
    this.planned = planned;
    for (Split split : planned) {
      splits.add(SplitBytes.of(split, parts));
    }
    if (!parts.isMetadata()) {
      Generation.check(parts);
    }
  }

  /**
   * Plans a read of all rows and columns.
   *
   * @throws ScanException.Unsupported if the table is not one that a descriptor can describe
   */
  public static ScanPlan of(Table table) {
    return of(NativeReadBuilder.strict(table));
  }

  /** Plans the read that a builder from {@link NativeReadBuilder} is set up for. */
  public static ScanPlan of(ReadBuilder builder) {
    return new ScanPlan(builder, null);
  }

  /**
   * Takes splits that the caller planned with {@code builder}, such as one step of its stream scan.
   */
  public static ScanPlan of(ReadBuilder builder, List<? extends Split> splits) {
    return new ScanPlan(builder, new ArrayList<>(splits));
  }

  /** The descriptor's JSON. It holds no credential and nothing of the catalog. */
  public String descriptor() {
    return descriptor(Collections.emptyMap());
  }

  /**
   * The descriptor with this {@code output} object, such as {@code {"rowKind": true}}, which
   * chooses the Arrow types.
   */
  public String descriptor(Map<String, ?> output) {
    return descriptor.text(new TreeMap<>(output));
  }

  /**
   * False if a part of the filter has no translation, so that the host must test the rows again.
   */
  public boolean isFilterExact() {
    return descriptor.inexactBecause == null;
  }

  /** Each split's bytes, in Paimon's order. */
  public List<byte[]> splits() {
    return Collections.unmodifiableList(splits);
  }

  /**
   * The bytes of the splits, with each that stores more than {@code splitSize} bytes cut into
   * pieces. In order, they give the same rows as {@link #splits()}.
   */
  public List<byte[]> splits(long splitSize) {
    List<byte[]> pieces = new ArrayList<>();
    Pieces.cut(parts, planned, splitSize).forEach(piece -> pieces.add(SplitBytes.of(piece, parts)));
    return pieces;
  }

  /**
   * Endpoints and <b>secrets</b> of the store. Each call renews a vended token that is about to
   * expire.
   */
  public Map<String, String> storageOptions() {
    return storage.current();
  }

  /** A host over the table's {@code FileIO}, as {@link TableHost#of} gives. */
  public ScanHost host() {
    return new TableHost(parts.own, storage);
  }

  @Override
  public String toString() {
    return "ScanPlan(" + parts.table.name() + ", " + splits.size() + " splits)";
  }
}
