package dev.paimonscan.spark;

import java.util.Map;
import java.util.Set;
import org.apache.paimon.spark.SparkTable;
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
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Paimon's catalog for Spark, with a safe REPLACE TABLE and native scans. It takes the same
 * options.
 */
public final class SparkCatalog extends org.apache.paimon.spark.SparkCatalog
    implements StagingTableCatalog {
  private Additions additions;

  /** Spark calls this. */
  public SparkCatalog() {
    ReplaceStrategy.install();
  }

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    super.initialize(name, options);
    additions = new Additions(this, this);
  }

  @Override
  public Table loadTable(Identifier name, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    return additions.loadForWriting(name);
  }

  @Override
  public SparkTable loadTable(Identifier name, String version) throws NoSuchTableException {
    SparkTable old = additions.beforeReplace(name, version);
    return old != null ? old : super.loadTable(name, version);
  }

  @Override
  public SparkTable loadTable(Identifier name, long micros) throws NoSuchTableException {
    SparkTable old = additions.beforeReplace(name, micros);
    return old != null ? old : super.loadTable(name, micros);
  }

  @Override
  @SuppressWarnings("deprecation") // Spark's newer forms of these three call them.
  public StagedTable stageCreate(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    return additions.create(name, columns, partitions, properties);
  }

  @Override
  @SuppressWarnings("deprecation")
  public StagedTable stageReplace(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchTableException {
    return additions.replace(name, columns, partitions, properties);
  }

  @Override
  @SuppressWarnings("deprecation")
  public StagedTable stageCreateOrReplace(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchNamespaceException {
    return additions.createOrReplace(name, columns, partitions, properties);
  }
}
