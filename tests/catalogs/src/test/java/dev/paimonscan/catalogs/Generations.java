package dev.paimonscan.catalogs;

import static dev.paimonscan.catalogs.Warehouse.id;
import static dev.paimonscan.catalogs.Warehouse.withSystemTables;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.servers.CatalogServer;
import dev.paimonscan.table.ScanPlan;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.Table;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.function.Executable;

/**
 * Scenarios in which a table changes, and the catalog's cache follows, at each step of planning.
 */
final class Generations {
  private static final String[] PLANNED = {"", "$files", "$partitions"};
  private static final String STALE = "dropped or replaced";

  private final Interruption interruption;
  private final Warehouse writer;
  private final Warehouse cached;
  private final Executable afterCreate;
  private final Reads reads;

  /**
   * {@code afterCreate} makes the catalog's id of a new table as like the old one's as it can be.
   */
  Generations(CatalogServer server, Interruption interruption, Executable afterCreate, Reads reads)
      throws Exception {
    this.interruption = interruption;
    this.afterCreate = afterCreate;
    this.reads = reads;
    writer = new Warehouse(server);
    cached = new Warehouse(server, interruption, new String[] {"cache-enabled=true"});
  }

  void plan() {
    for (String system : PLANNED) {
      reads.scenario("generations do not mix at an ALTER", () -> alter(system));
      reads.scenario("generations do not mix at a drop and re-create", () -> recreate(system));
    }
    reads.scenario("generations of a partition do not mix", this::takeOver);
    reads.scenario("generations do not mix through a stale cache", this::staleCache);
    reads.scenario("generations do not mix on the worker", this::recreatedAfterPlanning);
  }

  /** A plan is of the loaded table: as Paimon reads that before the change, or after it. */
  private void alter(String system) throws Throwable {
    String name = "changing" + system.replace('$', '_');
    writer.create(name);
    writer.commit(name, "a 1 x");
    for (int step = 0; ; step++) {
      Table loaded = cached.catalog.getTable(id(name + system));
      Query query = new Query(name + system + " at step " + step, () -> loaded);
      List<String> before = query.paimonRows();
      int round = step;
      interruption.arm(
          step,
          () -> {
            // The name stays, and the field id changes.
            writer.alter(name, SchemaChange.dropColumn("v"));
            writer.alter(name, SchemaChange.addColumn("v", DataTypes.STRING()));
            writer.commit(name, "a " + round + " y");
            refresh(name);
          });
      ScanPlan plan = query.plan();
      if (!interruption.disarm()) {
        assertTrue(step > 1, "planning was never interrupted");
        return;
      }
      List<List<String>> whole = Arrays.asList(before, query.paimonRows());
      reads.onWorker(
          query.toString(),
          plan,
          result -> assertTrue(whole.contains(result), result + " is neither of " + whole));
    }
  }

  /** The old files are gone before a worker could read them, so the plans are compared instead. */
  private void recreate(String system) throws Throwable {
    String name = "reborn" + system.replace('$', '_');
    replace(name, "a 0 first");
    for (int step = 0; ; step++) {
      Query query = cached.read(name + system);
      String old = Reads.text(query.plan());
      String row = "p" + step + " 1 next";
      interruption.arm(
          step,
          () -> {
            replace(name, row);
            refresh(name);
          });
      String title = query + " at step " + step;
      try {
        String planned = Reads.text(query.plan());
        reads.check(title, () -> assertEquals(old, planned));
      } catch (RuntimeException refusal) {
        reads.check(title, () -> Reads.assertReason(STALE + "|FileNotFound|NoSuchFile", refusal));
      }
      if (!interruption.disarm()) {
        assertTrue(step > 1, "planning was never interrupted");
        reads.sameAsPaimon(query);
        return;
      }
    }
  }

  /** Main gains a partition that was the fallback's, whose rows must then come from only one. */
  private void takeOver() throws Throwable {
    writer.createWithFallback("taken");
    writer.commit("taken", "a 1 main");
    for (int step = 0; ; step++) {
      String partition = "p" + step;
      writer.commit("taken$branch_old", partition + " 1 old");
      Table loaded = cached.table("taken");
      Query query = new Query("taken at step " + step, () -> loaded).where("p", partition);
      interruption.arm(step, () -> writer.commit("taken", partition + " 1 main"));
      ScanPlan plan = query.plan();
      reads.onWorker(
          query.toString(),
          plan,
          result -> assertTrue(result.toString().matches(".p k v, p\\d+ 1 \\w+."), "" + result));
      if (!interruption.disarm()) {
        return;
      }
    }
  }

  private void staleCache() throws Throwable {
    replace("stale", "a 1 first");
    cached.table("stale");
    replace("stale", "b 2 second");
    withSystemTables("stale").forEach(name -> reads.refused(cached.read(name), STALE));
    refresh("stale");
    reads.expect(cached.read("stale"), "p k v", "b 2 second");
  }

  /** What the worker cannot find of the old table, it must not take from the new one. */
  private void recreatedAfterPlanning() throws Throwable {
    replace("gone", "a 1 first");
    writer.commit("gone", "a 2 first");
    writer.table("gone").createTag("same");
    for (String name : withSystemTables("gone")) {
      List<String> planned = writer.read(name).paimonRows();
      reads.onWorker(
          writer.read(name),
          result -> {
            if (!result.equals(planned)) {
              Reads.fails("(NotFound|Invalid|Data): .*").accept(result);
            }
          });
    }
    writer.catalog.dropTable(id("gone"), false);
    writer.create("gone", Warehouse.KEYED);
    writer.commit("gone", "b 1 second");
    writer.commit("gone", "b 2 second");
    writer.table("gone").createTag("same");
  }

  /** The new table has the same columns, schema id and snapshot id as the old. */
  private void replace(String name, String row) throws Throwable {
    writer.catalog.dropTable(id(name), true);
    writer.create(name);
    afterCreate.execute();
    writer.commit(name, row);
  }

  private void refresh(String name) throws Exception {
    cached.catalog.invalidateTable(id(name));
    cached.table(name);
  }
}
