package dev.paimonscan.tools;

/** The Paimon release on the class path, told by classes that each one added. */
final class Release {
  static final boolean FROM_1_4 = has("org.apache.paimon.table.source.QueryAuthSplit");
  static final boolean FROM_2_0 = has("org.apache.paimon.predicate.IsNaN");
  static final boolean FROM_2_1 = has("org.apache.paimon.predicate.NotLike");

  private Release() {}

  private static boolean has(String name) {
    return Release.class.getResource("/" + name.replace('.', '/') + ".class") != null;
  }
}
