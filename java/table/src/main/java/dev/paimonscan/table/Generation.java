package dev.paimonscan.table;

import dev.paimonscan.ScanException;
import java.util.Objects;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;

/**
 * Detects a table that was dropped and created again under a {@code Table} object. Such an object
 * keeps the old schema but finds the new snapshots, whose ids start again at 1. Checked after
 * planning, it covers all that planning read.
 */
final class Generation {
  private Generation() {}

  static void check(TableParts parts) {
    CatalogEnvironment environment = parts.own.catalogEnvironment();
    if (environment.identifier() == null) {
      return;
    }
    boolean same =
        environment.uuid() != null && environment.catalogLoader() != null
            ? hasSameId(environment)
            : parts.branches.stream().allMatch(Generation::hasSameSchema);
    if (!same) {
      throw new ScanException.Invalid(
          "the table "
              + environment.identifier().getFullName()
              + " was dropped or replaced since it was loaded; load it from the catalog again");
    }
  }

  @SuppressWarnings("try")
  private static boolean hasSameId(CatalogEnvironment environment) {
    try (Catalog catalog = environment.catalogLoader().load()) {
      catalog.invalidateTable(environment.identifier());
      return environment.uuid().equals(catalog.getTable(environment.identifier()).uuid());
    } catch (Catalog.TableNotExistException e) {
      return false;
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("the catalog could not be closed", e);
    }
  }

  /**
   * A schema file never changes, and records when it was written. A schema that a server sent has
   * no such time.
   */
  private static boolean hasSameSchema(FileStoreTable branch) {
    TableSchema held = branch.schema();
    TableSchema stored = StoredSchemas.find(branch, held.id());
    return stored != null
        && Objects.equals(held.fields(), stored.fields())
        && (branch.catalogEnvironment().uuid() != null || held.timeMillis() == stored.timeMillis());
  }
}
