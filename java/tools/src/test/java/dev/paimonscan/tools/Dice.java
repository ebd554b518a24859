package dev.paimonscan.tools;

import java.util.List;
import java.util.SplittableRandom;

/** Seeded choices. */
final class Dice {
  final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  boolean oneIn(int count) {
    return below(count) == 0;
  }

  @SafeVarargs
  final <T> T pick(T... choices) {
    return choices[below(choices.length)];
  }

  <T> T among(List<T> choices) {
    return choices.get(below(choices.size()));
  }
}
