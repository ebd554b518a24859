package dev.paimonscan.spark;

import java.util.Map;
import java.util.Set;
import org.apache.paimon.catalog.Catalog;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;

/** The same as {@link SparkCatalog} for Spark's session catalog, which holds other tables too. */
public final class SparkGenericCatalog extends org.apache.paimon.spark.SparkGenericCatalog
    implements StagingTableCatalog {
  private Additions additions;

  /** Spark calls this. */
  public SparkGenericCatalog() {
    ReplaceStrategy.install();
  }

  /** Made at the first use, since Paimon's {@code initialize} is final. */
  private synchronized Additions additions() {
    if (additions == null) {
      Object inner =
          Reflection.get(this, org.apache.paimon.spark.SparkGenericCatalog.class, "sparkCatalog");
      additions = new Additions(this, (org.apache.paimon.spark.SparkCatalog) inner);
    }
    return additions;
  }

  @Override
  public Catalog paimonCatalog() {
    additions();
    return super.paimonCatalog();
  }

  @Override
  public Table loadTable(Identifier name) throws NoSuchTableException {
    additions();
    return super.loadTable(name);
  }

  @Override
  public Table loadTable(Identifier name, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    return additions().loadForWriting(name);
  }

  @Override
  public Table loadTable(Identifier name, String version) throws NoSuchTableException {
    Table old = additions().beforeReplace(name, version);
    return old != null ? old : super.loadTable(name, version);
  }

  @Override
  public Table loadTable(Identifier name, long micros) throws NoSuchTableException {
    Table old = additions().beforeReplace(name, micros);
    return old != null ? old : super.loadTable(name, micros);
  }

  @Override
  @SuppressWarnings("deprecation") // Spark's newer forms of these three call them.
  public StagedTable stageCreate(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    return additions().create(name, columns, partitions, properties);
  }

  @Override
  @SuppressWarnings("deprecation")
  public StagedTable stageReplace(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchTableException {
    return additions().replace(name, columns, partitions, properties);
  }

  @Override
  @SuppressWarnings("deprecation")
  public StagedTable stageCreateOrReplace(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchNamespaceException {
    return additions().createOrReplace(name, columns, partitions, properties);
  }
}
