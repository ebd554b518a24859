package dev.paimonscan.trino.handles;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.catalog.CatalogLoader;
import org.apache.paimon.catalog.CatalogLockContext;
import org.apache.paimon.hadoop.SerializableConfiguration;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.Table;

/**
 * What a worker needs if Paimon reads for the library: a split that was refused, or bytes from the
 * table's {@code FileIO}. Most scans never unpack it.
 *
 * @param filter the exact filter, or {@code null}
 */
public record PaimonsShare(Table table, Predicate filter) implements Serializable {
  /**
   * Stands for the worker's own copy. Writing Hadoop's configuration takes longer than a short
   * query.
   */
  private enum Local {
    HADOOP_CONFIGURATION
  }

  /**
   * Paimon's metadata tables ask their catalog while they are read. For other tables it is left
   * behind.
   */
  public byte[] pack(boolean withCatalog) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out =
        new ObjectOutputStream(bytes) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object part) {
            if (part instanceof SerializableConfiguration) {
              return Local.HADOOP_CONFIGURATION;
            }
            return !withCatalog
                    && (part instanceof CatalogLoader || part instanceof CatalogLockContext)
                ? null
                : part;
          }
        }) {
      out.writeObject(this);
    }
    return bytes.toByteArray();
  }

  public static PaimonsShare unpack(byte[] packed, Configuration hadoop)
      throws IOException, ClassNotFoundException {
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(packed)) {
          {
            enableResolveObject(true);
          }

          @Override
          protected Object resolveObject(Object part) {
            return part == Local.HADOOP_CONFIGURATION
                ? new SerializableConfiguration(hadoop)
                : part;
          }
        }) {
      return (PaimonsShare) in.readObject();
    }
  }
}
