package dev.paimonscan.spark;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.spark.SparkTable;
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

/** The same as {@link SparkCatalog} for Spark's session catalog, which holds other tables too. */
public final class SparkGenericCatalog extends org.apache.paimon.spark.SparkGenericCatalog
    implements StagingTableCatalog {
  private Optional<Additions> additions;

  /** Spark calls this. */
  public SparkGenericCatalog() {
    if (!Jar.whyNoWrites().isPresent()) {
      ReplaceStrategy.install();
    }
  }

  /** Made at the first use, since Paimon's {@code initialize} is final. */
  private synchronized Optional<Additions> additions() {
    if (additions == null) {
      additions = Additions.to(this);
    }
    return additions;
  }

  private Additions forWrites() {
    return additions().orElseThrow(Jar::refusal);
  }

  /** A jar that does not fit still lets Spark change the tables that are not Paimon's. */
  private void checkChange(Identifier name) {
    try {
      if (!additions().isPresent() && loadTable(name) instanceof SparkTable) {
        throw Jar.refusal();
      }
    } catch (NoSuchTableException forTheCallerToReport) {
      return;
    }
  }

  @Override
  public Catalog paimonCatalog() {
    return additions().map(Additions::paimonCatalog).orElseGet(super::paimonCatalog);
  }

  @Override
  public Table loadTable(Identifier name) throws NoSuchTableException {
    additions();
    return super.loadTable(name);
  }

  @Override
  public Table loadTable(Identifier name, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    checkChange(name);
    return additions().isPresent() ? forWrites().loadForWriting(name, privileges) : loadTable(name);
  }

  @Override
  public Table loadTable(Identifier name, String version) throws NoSuchTableException {
    additions();
    return super.loadTable(name, version);
  }

  @Override
  public Table loadTable(Identifier name, long micros) throws NoSuchTableException {
    additions();
    return super.loadTable(name, micros);
  }

  @Override
  public Table createTable(
      Identifier name, Column[] columns, Transform[] partitions, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    if (properties.getOrDefault(PROP_PROVIDER, "paimon").equalsIgnoreCase("paimon")) {
      forWrites();
    }
    return super.createTable(name, columns, partitions, properties);
  }

  @Override
  public Table alterTable(Identifier name, TableChange... changes) throws NoSuchTableException {
    checkChange(name);
    return super.alterTable(name, changes);
  }

  @Override
  public boolean dropTable(Identifier name) {
    checkChange(name);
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
