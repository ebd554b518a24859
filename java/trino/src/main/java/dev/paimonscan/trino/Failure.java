package dev.paimonscan.trino;

import com.google.common.base.Throwables;
import dev.paimonscan.ScanException;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.paimon.catalog.Catalog;

/** The connector's error codes. */
public enum Failure implements ErrorCodeSupplier {
  PAIMON_CATALOG_ERROR,
  PAIMON_PLANNING_ERROR,
  PAIMON_READ_ERROR,
  PAIMON_BAD_DATA;

  /** Outside the ranges of Trino's own connectors. */
  private static final int FIRST_CODE = 0x7A50_0000;

  @Override
  public ErrorCode toErrorCode() {
    return new ErrorCode(FIRST_CODE + ordinal(), name(), ErrorType.EXTERNAL);
  }

  /**
   * Runs {@code work}. A failure gets this code, unless a better one is known, and says that it
   * could not do {@code what}.
   */
  public <T> T guard(String what, Callable<T> work) {
    try {
      return work.call();
    } catch (TrinoException known) {
      throw known;
    } catch (Exception failure) {
      throw new TrinoException(
          codeOf(failure), "Cannot " + what + ": " + explain(failure), failure);
    }
  }

  private ErrorCodeSupplier codeOf(Exception failure) {
    if (failure instanceof Catalog.TableNoPermissionException
        || failure instanceof Catalog.DatabaseNoPermissionException) {
      return StandardErrorCode.PERMISSION_DENIED;
    }
    return failure instanceof ScanException.Corrupt || failure instanceof ScanException.Data
        ? PAIMON_BAD_DATA
        : this;
  }

  /** Paimon often wraps the cause in an exception that says less. */
  private static String explain(Exception failure) {
    String outer = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    String cause = Objects.requireNonNullElse(Throwables.getRootCause(failure).getMessage(), "");
    return outer.contains(cause) ? outer : outer + ": " + cause;
  }
}
