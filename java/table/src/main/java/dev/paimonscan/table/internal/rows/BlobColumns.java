package dev.paimonscan.table.internal.rows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.BlobDescriptor;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.UriReader;

/**
 * The columns whose BLOBs Paimon's rows hold as references, which fetch their bytes only when asked
 * to. A scan returns those as descriptors.
 */
public final class BlobColumns {
  private static final List<String> INLINE_OPTIONS =
      Arrays.asList("blob-descriptor-field", "blob.stored-descriptor-fields", "blob-view-field");

  /** The field ids. */
  public final List<Integer> references = new ArrayList<>();

  private final FileIO files;
  private final boolean hasViews;

  public BlobColumns(FileStoreTable table) {
    files = table.fileIO();
    Map<String, String> options = table.options();
    hasViews = options.containsKey("blob-view-field");
    List<String> inline = new ArrayList<>();
    for (String option : INLINE_OPTIONS) {
      inline.addAll(Arrays.asList(options.getOrDefault(option, "").trim().split("\\s*,\\s*")));
    }
    // Only a file of BLOBs gives bytes, and only data evolution has such files.
    boolean givesBytes =
        table.coreOptions().dataEvolutionEnabled()
            && !Boolean.parseBoolean(options.getOrDefault("blob-as-descriptor", "").trim());
    for (DataField field : table.rowType().getFields()) {
      if (field.type().asSQLString().matches("(?s)(.*[ <])?BLOB\\b.*")
          && (!givesBytes || inline.contains(field.name()) || field.type() instanceof RowType)) {
        references.add(field.id());
      }
    }
  }

  Blob reference(byte[] stored) {
    // Releases that have no views lack that method.
    return hasViews
        ? Blob.fromBytes(stored, null, files, false)
        : Blob.fromDescriptor(UriReader.fromFile(files), BlobDescriptor.deserialize(stored));
  }
}
