package dev.paimonscan.table.internal.pieces;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.paimonscan.compat.SplitLayouts;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;

/** Some of a split's rows. {@code docs/pieces.md} gives its bytes. */
public final class Piece implements Split {
  private static final long serialVersionUID = 1L;
  private static final byte[] MAGIC = "SCANPART".getBytes(US_ASCII);
  private static final int VERSION = 1;
  private static final int LONGEST_HEADER = 39;

  /** A stored row of one of the split's files, both counted from 0. */
  static final class Place implements Serializable {
    private static final long serialVersionUID = 1L;

    final int file;
    final long row;

    Place(int file, long row) {
      this.file = file;
      this.row = row;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Place && file == ((Place) other).file && row == ((Place) other).row;
    }

    @Override
    public int hashCode() {
      return Objects.hash(file, row);
    }
  }

  /** A data split, or one under a catalog's rules. */
  public final Split whole;

  /** Whether a place stands for the key that is stored there, and not for its position. */
  public final boolean isByKeys;

  /** {@code null} for the split's start. */
  final Place from;

  /** The first place that is left out; {@code null} for the split's end. */
  final Place to;

  /** Of how many pieces it is one. */
  final int among;

  Piece(Split whole, boolean isByKeys, Place from, Place to, int among) {
    this.whole = whole;
    this.isByKeys = isByKeys;
    this.from = from;
    this.to = to;
    this.among = among;
  }

  /** The files, which must not be read without the rules of {@link #whole}. */
  DataSplit data() {
    return (DataSplit) SplitLayouts.bare(whole);
  }

  public byte[] bytes(byte[] ofWhole) {
    ByteBuffer out = ByteBuffer.allocate(LONGEST_HEADER + ofWhole.length);
    out.put(MAGIC).putInt(VERSION).put((byte) (isByKeys ? 1 : 0));
    for (Place end : Arrays.asList(from, to)) {
      out.put((byte) (end == null ? 0 : 1));
      if (end != null) {
        out.putInt(end.file).putLong(end.row);
      }
    }
    return Arrays.copyOf(out.put(ofWhole).array(), out.position());
  }

  /** An estimate, by which engines balance their tasks. */
  @Override
  public long rowCount() {
    return whole.rowCount() / among + 1;
  }

  @Override
  public OptionalLong mergedRowCount() {
    return OptionalLong.empty();
  }

  @Override
  public boolean equals(Object other) {
    if (!(other instanceof Piece)) {
      return false;
    }
    Piece that = (Piece) other;
    return Objects.equals(from, that.from)
        && Objects.equals(to, that.to)
        && whole.equals(that.whole);
  }

  @Override
  public int hashCode() {
    return Objects.hash(from, to, whole);
  }
}
