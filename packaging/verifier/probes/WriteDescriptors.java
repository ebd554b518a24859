import dev.paimonscan.table.NativeReadBuilder;
import dev.paimonscan.table.ScanPlan;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.Path;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;

/** Prints the descriptors that the Paimon adapter writes for some queries, one a line. */
public final class WriteDescriptors {
  private WriteDescriptors() {}

  /** The one argument is the warehouse that holds {@code shop.orders}. */
  public static void main(String[] args) throws Exception {
    try (Catalog catalog = CatalogFactory.createCatalog(CatalogContext.create(new Path(args[0])))) {
      Table orders = catalog.getTable(Identifier.create("shop", "orders"));
      PredicateBuilder tests = new PredicateBuilder(orders.rowType());
      ReadBuilder query =
          NativeReadBuilder.strict(orders)
              .withProjection(new int[] {3, 1})
              .withFilter(PredicateBuilder.or(tests.greaterThan(1, 1), tests.isNull(2)));
      System.out.println(ScanPlan.of(query).descriptor());
      System.out.println(ScanPlan.of(NativeReadBuilder.strict(orders).withLimit(2)).descriptor());
      Table first = orders.copy(Map.of("scan.snapshot-id", "1"));
      System.out.println(ScanPlan.of(first).descriptor());
      for (String name : new String[] {"orders$branch_fix", "orders$audit_log"}) {
        Table table = catalog.getTable(Identifier.create("shop", name));
        System.out.println(ScanPlan.of(table).descriptor());
      }
    }
  }
}
