package dev.paimonscan.write.replace;

import dev.paimonscan.write.replace.internal.catalogs.Host;
import dev.paimonscan.write.replace.internal.job.Ending;
import dev.paimonscan.write.replace.internal.job.Job;
import dev.paimonscan.write.replace.internal.schemas.Pin;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.table.FileStoreTable;

/** Ends the replaces of processes that died, from what they left on storage. */
public final class Recovery {
  /** What became of a replace that was found. */
  public enum Outcome {
    /** It was past its commit point, and the new table is now writable. */
    COMPLETED,
    /** The old table stays, and the staged files are deleted. */
    UNDONE,
    /** It may still be running, and was left alone. */
    ACTIVE
  }

  private Recovery() {}

  /**
   * Completes each replace of the table that is past its commit point, and undoes each other one
   * that has written nothing for {@code idle}. It can be repeated.
   *
   * @return one outcome for each replace that was found
   */
  public static List<Outcome> recover(Catalog catalog, Identifier identifier, Duration idle)
      throws Catalog.TableNotExistException, IOException {
    Host host = Host.of(catalog, identifier);
    Duration silence = idle.compareTo(Host.SILENCE) < 0 ? idle : Host.SILENCE;
    try {
      host.restoreName(silence);
      FileStoreTable table = host.load();
      List<Outcome> outcomes = new ArrayList<>();
      host.exclusively(
          table,
          silence,
          () -> {
            for (String id : Job.ids(Job.inBranchFolder(table))) {
              outcomes.add(end(host, table, id, idle));
            }
            Marks.leaveIfRedefined(table);
            return null;
          });
      return outcomes;
    } catch (Catalog.TableNotExistException missing) {
      throw missing;
    } catch (Exception failure) {
      throw failure("Cannot recover", identifier, failure);
    } finally {
      Host.invalidate(catalog, identifier);
    }
  }

  /** Makes a pinned table writable again, and leaves every replace alone that has set no pin. */
  static FileStoreTable unpinned(Host host) throws Catalog.TableNotExistException, IOException {
    try {
      host.restoreName(Host.SILENCE);
      FileStoreTable table = host.load();
      String id = Pin.job(table.options());
      if (id == null) {
        return table;
      }
      host.exclusively(table, Host.SILENCE, () -> end(host, table, id, Host.SILENCE));
      FileStoreTable after = host.load();
      if (Pin.job(after.options()) != null) {
        throw new ConcurrentModificationException(
            host.identifier.getFullName() + " is being replaced. Try again, or run recover");
      }
      return after;
    } catch (Catalog.TableNotExistException missing) {
      throw missing;
    } catch (Exception failure) {
      throw failure("Cannot recover", host.identifier, failure);
    }
  }

  private static Outcome end(Host host, FileStoreTable table, String id, Duration idle)
      throws Exception {
    Job job = Job.read(table, id);
    if (job != null
        && new Ending(host, job).isPastCommitPoint()
        && new Ending(host, job).complete()) {
      return Outcome.COMPLETED;
    }
    if (!Job.isIdle(table, id, idle)) {
      return Outcome.ACTIVE;
    }
    if (job != null) {
      return new Ending(host, job).settle() ? Outcome.COMPLETED : Outcome.UNDONE;
    }
    // It died before its first file, or while it removed its last.
    table.fileIO().delete(Job.folder(table.location(), id), true);
    return Outcome.UNDONE;
  }

  /** Refusals and conflicts are thrown as they are, since callers tell them by their class. */
  static IOException failure(String words, Identifier identifier, Throwable cause) {
    if (cause instanceof UnsupportedOperationException
        || cause instanceof ConcurrentModificationException) {
      throw (RuntimeException) cause;
    }
    if (cause instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    Throwable root = cause;
    while (root.getCause() != null && !(root instanceof IOException)) {
      root = root.getCause();
    }
    return new IOException(
        words + " " + identifier.getFullName() + ": " + root.getMessage(), cause);
  }
}
