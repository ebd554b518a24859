package dev.paimonscan.table.internal.builder;

import dev.paimonscan.ScanException;
import dev.paimonscan.table.internal.descriptor.StoredSchemas;
import java.util.stream.Stream;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;

/**
 * Detects a table that was dropped and created again under a {@code Table} object. Such an object
 * keeps the old schema but finds the new snapshots, whose ids start again at 1. Checked after
 * planning, it covers all that planning read.
 */
public final class Generation {
  private Generation() {}

  public static void check(TableParts parts) {
    CatalogEnvironment environment = parts.own.catalogEnvironment();
    if (environment.identifier() == null) {
      return;
    }
    // A Hive table's id will not do: it has only the second of the creation, and changes with the
    // name under which the table was loaded.
    boolean same =
        environment.supportsVersionManagement()
                && environment.uuid() != null
                && environment.catalogLoader() != null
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
    CatalogEnvironment environment = branch.catalogEnvironment();
    // The option "branch" keeps the schema of the branch that was loaded.
    return Stream.of(
            branch.coreOptions().branch(), environment.identifier().getBranchNameOrDefault())
        .map(name -> StoredSchemas.find(branch, name, held.id()))
        .anyMatch(
            stored ->
                stored != null
                    && held.fields().equals(stored.fields())
                    && (environment.supportsVersionManagement()
                        || held.timeMillis() == stored.timeMillis()));
  }
}
