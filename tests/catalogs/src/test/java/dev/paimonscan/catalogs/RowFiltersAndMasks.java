package dev.paimonscan.catalogs;

import static dev.paimonscan.catalogs.BranchAuthorization.GUARDED;
import static dev.paimonscan.catalogs.Warehouse.KEYED;
import static dev.paimonscan.catalogs.Warehouse.id;
import static dev.paimonscan.catalogs.Warehouse.withSystemTables;
import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.apache.paimon.data.BinaryString.fromString;

import dev.paimonscan.servers.RestServer;
import java.util.Arrays;
import org.apache.paimon.predicate.ConcatTransform;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.predicate.Transform;
import org.apache.paimon.predicate.UpperTransform;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.utils.JsonSerdeUtil;

/** Scenarios in which a REST catalog hands out rules, which the worker has to enforce. */
final class RowFiltersAndMasks {
  private static final FieldRef P = new FieldRef(0, "p", DataTypes.STRING());
  private static final FieldRef V = new FieldRef(2, "v", DataTypes.STRING());

  private final RestServer server;
  private final Warehouse warehouse;
  private final Reads reads;

  private RowFiltersAndMasks(RestServer server, Warehouse warehouse, Reads reads) {
    this.server = server;
    this.warehouse = warehouse;
    this.reads = reads;
  }

  static void plan(RestServer server, Warehouse warehouse, Reads reads) {
    RowFiltersAndMasks all = new RowFiltersAndMasks(server, warehouse, reads);
    reads.scenario("rules: a row filter sees merged rows", all::rowFilter);
    reads.scenario("rules: a mask hides values from filters too", all::mask);
    reads.scenario("rules: each branch has its own", all::branches);
    reads.scenario("rules: a hidden partition stays hidden", all::hiddenPartition);
    reads.scenario("rules: a masked partition is not taken for its value", all::maskedPartition);
    reads.scenario("rules: one that is unknown is a refusal", all::unknownRule);
  }

  private void rowFilter() throws Exception {
    warehouse.create("filtered", KEYED, GUARDED);
    warehouse.commit("filtered", "a 1 open", "a 2 secret", "a 3 secret", "b 4 open");
    warehouse.commit("filtered", "a 1 secret", "a 3 open");
    filter("filtered", rules("filtered").equal(2, fromString("open")));
    Query query = warehouse.read("filtered");
    reads.expect(query, "p k v", "a 3 open", "b 4 open");
    reads.expect(query.select("k"), "k", "3", "4");
    reads.expect(query.select(), "", "", "");
    reads.expect(query.where("v", "secret"), "p k v");
    reads.expect(query.where("p", "a").limit(1), "p k v", "a 3 open");
    reads.expect(query.with("scan.snapshot-id=1"), "p k v", "a 1 open", "b 4 open");
    reads.expect(query.with("incremental-between=1,2"), "p k v", "a 3 open");
    reads.sameOutcomeAsPaimon(
        query.with("incremental-between=1,2;incremental-between-scan-mode=diff"));
    withSystemTables("filtered").forEach(name -> reads.sameOutcomeAsPaimon(warehouse.read(name)));
  }

  private void mask() throws Exception {
    warehouse.create("masked", GUARDED);
    warehouse.commit("masked", "a 1 secret", "b 2 other", "b 3 third");
    mask("masked", new ConcatTransform(Arrays.asList(fromString("of-"), P)));
    Query query = warehouse.read("masked");
    reads.expect(query, "p k v", "a 1 of-a", "b 2 of-b", "b 3 of-b");
    reads.expect(query.select("v"), "v", "of-a", "of-b", "of-b");
    reads.expect(query.where("v", "secret").select("k"), "k");
    reads.sameOutcomeAsPaimon(query.where("v", "of-a"));
    withSystemTables("masked").forEach(name -> reads.sameOutcomeAsPaimon(warehouse.read(name)));
    // A row filter tests the stored value.
    filter("masked", rules("masked").equal(2, fromString("other")));
    reads.expect(query, "p k v", "b 2 of-b");
  }

  private void branches() throws Exception {
    warehouse.createWithFallback("ruled", GUARDED);
    warehouse.commit("ruled", "a 1 main", "a 2 main");
    warehouse.commit("ruled$branch_old", "a 1 hidden", "b 1 old", "b 2 old");
    filter("ruled", rules("ruled").equal(1, 1));
    mask("ruled$branch_old", new UpperTransform(singletonList(V)));
    reads.expect(warehouse.read("ruled"), "p k v", "a 1 main", "b 1 OLD", "b 2 OLD");
    reads.expect(warehouse.read("ruled").where("p", "a"), "p k v", "a 1 main");
    withSystemTables("ruled").forEach(name -> reads.sameOutcomeAsPaimon(warehouse.read(name)));
  }

  private void hiddenPartition() throws Exception {
    warehouse.createWithFallback("parted", GUARDED);
    warehouse.commit("parted", "a 1 main", "b 2 main");
    warehouse.commit("parted$branch_old", "a 1 old", "b 2 old");
    filter("parted", rules("parted").equal(0, fromString("a")));
    withSystemTables("parted").forEach(name -> reads.sameOutcomeAsPaimon(warehouse.read(name)));
    reads.sameOutcomeAsPaimon(warehouse.read("parted$partitions").with("scan.snapshot-id=1"));
    filter("parted$branch_old", rules("parted").equal(0, fromString("a")));
    reads.expect(warehouse.read("parted"), "p k v", "a 1 main");
  }

  private void maskedPartition() throws Exception {
    warehouse.createWithFallback("veiled", GUARDED);
    warehouse.commit("veiled", "a 1 main");
    warehouse.commit("veiled$branch_old", "b 2 old");
    Transform constant = new ConcatTransform(singletonList(fromString("a")));
    for (String branch : new String[] {"veiled", "veiled$branch_old"}) {
      server.controls().setColumnMaskingAuth(id(branch), singletonMap("p", constant));
    }
    reads.sameOutcomeAsPaimon(warehouse.read("veiled"));
    reads.sameOutcomeAsPaimon(warehouse.read("veiled").where("p", "a"));
  }

  /** Some releases parse the rules when they plan, and others leave that to the reader. */
  private void unknownRule() throws Exception {
    warehouse.create("unknown", GUARDED);
    warehouse.commit("unknown", "a 1 secret");
    String mask = JsonSerdeUtil.toFlatJson(new UpperTransform(singletonList(V)));
    String filter = JsonSerdeUtil.toFlatJson(rules("unknown").equal(1, 2));
    for (Object answer :
        new Object[] {
          singletonMap("columnMasking", singletonMap("v", mask.replace("UPPER", "SCRAMBLE"))),
          singletonMap("filter", singletonList(filter.replace("EQUAL", "SCRAMBLE")))
        }) {
      server.answerAuthorization("unknown", JsonSerdeUtil.toFlatJson(answer));
      try {
        reads.onWorker(
            answer.toString(),
            warehouse.read("unknown").plan(),
            Reads.fails("Unsupported: .*SCRAMBLE.*"));
      } catch (RuntimeException refusal) {
        reads.check(answer.toString(), () -> Reads.assertReason("SCRAMBLE", refusal));
      }
    }
  }

  private PredicateBuilder rules(String name) throws Exception {
    return new PredicateBuilder(warehouse.table(name).rowType());
  }

  private void filter(String name, Predicate rule) {
    server.controls().setRowFilterAuth(id(name), singletonList(rule));
  }

  private void mask(String name, Transform ofV) {
    server.controls().setColumnMaskingAuth(id(name), singletonMap("v", ofV));
  }
}
