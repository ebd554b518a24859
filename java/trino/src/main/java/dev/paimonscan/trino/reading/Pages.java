package dev.paimonscan.trino.reading;

import io.trino.spi.Page;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;

/** One split's rows, in the columns of the scan's read type. */
interface Pages extends Closeable {
  /** Returns {@code null} at the end. A page may be empty. */
  Page next() throws IOException;

  /** Counts by name. They can still be asked for after {@link #close}. */
  Map<String, Long> metrics();
}
