package dev.paimonscan.write;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.util.Collections;
import java.util.EnumSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Exact merges and the guards of bucket counts on Paimon 0.9. */
class OlderPaimonTest extends BucketCountScenarios {
  static Stream<Arguments> cases() {
    EnumSet<Histories.Kind> kinds = EnumSet.allOf(Histories.Kind.class);
    kinds.removeIf(
        kind -> kind.name().matches(".*REMOVING|.*S_SEQUENCED|GROUP_(PLAIN|SUMS|RETR.*)"));
    return RandomHistory.cases(14, kinds);
  }

  @ParameterizedTest
  @CsvSource({
    "REMOVING, bucket=1",
    "GROUP_PLAIN, bucket=1",
    "AGGREGATES_SEQUENCED, changelog-producer=lookup"
  })
  void whatThisReleaseCannotMergeIsRefused(
      Histories.Kind kind, String options, @TempDir File folder) throws Exception {
    RandomHistory history = new RandomHistory(folder, kind, options, 10, 8);
    String message =
        assertThrows(IllegalArgumentException.class, history::differences).getMessage();
    assertTrue(message.matches(".*Paimon 0.9.*write.exact-merge=false.*"), message);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void theExactWriterGivesWhatOnePassGives(
      Histories.Kind kind, String options, @TempDir File folder) throws Exception {
    boolean hot = options.length() % 2 == 0;
    RandomHistory history = new RandomHistory(folder, kind, options, hot ? 40 : 300, hot ? 60 : 8);
    assertEquals(Collections.emptyList(), history.differences());
  }
}
