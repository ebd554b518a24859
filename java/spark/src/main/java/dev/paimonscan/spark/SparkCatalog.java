package dev.paimonscan.spark;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.spark.analysis.NoSuchProcedureException;
import org.apache.paimon.spark.procedure.Procedure;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Paimon's catalog for Spark, with safe writes and native scans. It takes the same options. */
public final class SparkCatalog extends org.apache.paimon.spark.SparkCatalog
    implements StagingTableCatalog {
  private Optional<Additions> additions = Optional.empty();

  /** Spark calls this. */
  public SparkCatalog() {
    if (!Jar.whyNoWrites().isPresent()) {
      ReplaceStrategy.install();
    }
  }

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    super.initialize(name, options);
    additions = Additions.to(this);
  }

  private Additions forWrites() {
    return additions.orElseThrow(Jar::refusal);
  }

  @Override
  public Catalog paimonCatalog() {
    return additions.map(Additions::paimonCatalog).orElseGet(super::paimonCatalog);
  }

  @Override
  public Table loadTable(Identifier name, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    return forWrites().loadForWriting(name, privileges);
  }

  @Override
  public Table createTable(
      Identifier name, Column[] columns, Transform[] partitions, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    forWrites();
    return super.createTable(name, columns, partitions, properties);
  }

  @Override
  public Table alterTable(Identifier name, TableChange... changes) throws NoSuchTableException {
    forWrites();
    return super.alterTable(name, changes);
  }

  @Override
  public boolean dropTable(Identifier name) {
    // Without our strategy, a REPLACE TABLE may begin with this.
    forWrites();
    return super.dropTable(name);
  }

  @Override
  public Procedure loadProcedure(Identifier name) throws NoSuchProcedureException {
    return forWrites().guard(name, super.loadProcedure(name));
  }

  @Override
  @SuppressWarnings("deprecation") // Spark's newer forms of these three call them.
  public StagedTable stageCreate(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    return forWrites().create(name, columns, partitions, properties);
  }

  @Override
  @SuppressWarnings("deprecation")
  public StagedTable stageReplace(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchTableException {
    return forWrites().replace(name, columns, partitions, properties);
  }

  @Override
  @SuppressWarnings("deprecation")
  public StagedTable stageCreateOrReplace(
      Identifier name, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchNamespaceException {
    return forWrites().createOrReplace(name, columns, partitions, properties);
  }
}
