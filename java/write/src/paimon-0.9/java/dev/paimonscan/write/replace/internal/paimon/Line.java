package dev.paimonscan.write.replace.internal.paimon;

import dev.paimonscan.compat.Feature;
import dev.paimonscan.compat.ReplaceInternals;

/** The line of Paimon that these classes were compiled for. This one loads on any. */
public final class Line {
  public static final Feature FEATURE = ReplaceInternals.ON_0_9;

  private Line() {}
}
