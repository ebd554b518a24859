package dev.paimonscan.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.OptionalLong;
import org.apache.paimon.table.source.Split;

/**
 * Our split of a metadata table, which fixes all that a worker sees. {@code docs/system-tables.md}
 * gives its JSON. It is no API, but engines serialize it, so it keeps its name and package.
 */
public final class MetadataSplit implements Split {
  private static final long serialVersionUID = 1L;

  private final String json;

  /** Whether it stands for all of the table's rows, and not for a share of them. */
  public final boolean whole;

  public MetadataSplit(String json, boolean whole) {
    this.json = json;
    this.whole = whole;
  }

  public byte[] bytes() {
    return ("SCANMETA" + json).getBytes(UTF_8);
  }

  /** Unknown; Paimon's own splits of these tables also say 1. */
  @Override
  public long rowCount() {
    return 1;
  }

  @Override
  public OptionalLong mergedRowCount() {
    return OptionalLong.empty();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof MetadataSplit && json.equals(((MetadataSplit) other).json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }
}
