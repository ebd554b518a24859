package dev.paimonscan.flink;

import dev.paimonscan.write.internal.SafeWrites;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.factories.FactoryUtil;
import org.apache.paimon.options.CatalogOptions;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.Table;

/**
 * Procedures such as {@code sys.compact} and {@code sys.merge_into} run an action, which makes a
 * catalog of its own from the options of theirs. So the options name this factory as the metastore,
 * and it makes the real one and wraps it. Paimon finds it as a service.
 */
public final class ActionCatalogs implements CatalogFactory {
  private static final String METASTORE = "metastore";
  private static final String REAL_METASTORE = "paimon-scan.metastore";
  private static final String PROCEDURE = "paimon-scan.procedure";

  /** Paimon calls this. */
  public ActionCatalogs() {}

  static Catalog forProcedure(Catalog stock, String procedure) {
    return new SafeCatalog(stock) {
      @Override
      public Map<String, String> options() {
        if (!FactoryUtil.discoverIdentifiers(
                CatalogFactory.class.getClassLoader(), CatalogFactory.class)
            .contains(FlinkCatalogFactory.TYPE)) {
          throw new UnsupportedOperationException(
              "This procedure cannot be guarded, because Paimon's connector does not see the"
                  + " paimon-scan jar. Put both in lib/, or both among the job's jars");
        }
        Map<String, String> options = new HashMap<>(stock.options());
        options.put(REAL_METASTORE, Options.fromMap(options).get(CatalogOptions.METASTORE));
        options.put(METASTORE, FlinkCatalogFactory.TYPE);
        options.put(PROCEDURE, procedure);
        return options;
      }
    };
  }

  @Override
  public String identifier() {
    return FlinkCatalogFactory.TYPE;
  }

  @Override
  public Catalog create(CatalogContext context) {
    Map<String, String> options = new HashMap<>(context.options().toMap());
    String real = options.remove(REAL_METASTORE);
    if (real == null) {
      throw new IllegalArgumentException("paimon-scan is a catalog's 'type', and no 'metastore'");
    }
    options.put(METASTORE, real);
    String procedure = options.remove(PROCEDURE);
    return new Tables(
        CatalogFactory.createUnwrappedCatalog(
            CatalogContext.create(
                Options.fromMap(options), context.preferIO(), context.fallbackIO()),
            CatalogFactory.class.getClassLoader()),
        procedure);
  }

  /** Its tables are fenced, and have our writers. */
  private static final class Tables extends SafeCatalog {
    private final String procedure;

    Tables(Catalog stock, String procedure) {
      super(stock);
      this.procedure = procedure;
    }

    @Override
    public Table getTable(Identifier identifier) throws TableNotExistException {
      Table table = super.getTable(identifier);
      if ("merge_into".equals(procedure)) {
        return SafeWrites.withCounts(table);
      }
      return SafeWrites.decorate("compact".equals(procedure) ? CompactedTable.of(table) : table);
    }
  }
}
