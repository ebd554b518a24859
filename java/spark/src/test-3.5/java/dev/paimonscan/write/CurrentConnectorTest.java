package dev.paimonscan.write;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.paimonscan.compat.Release;
import java.io.File;
import java.util.Collections;
import java.util.EnumSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Exact merges and the guards of bucket counts on the release that the jar was built for. */
class CurrentConnectorTest extends BucketCountScenarios {
  static Stream<Arguments> cases() {
    EnumSet<Histories.Kind> kinds = EnumSet.allOf(Histories.Kind.class);
    if (Release.hostIsBefore(Release.V2_1)) {
      // There a retraction after a removing delete brings the row back, unless they were compacted.
      kinds.remove(Histories.Kind.GROUP_REMOVING);
    }
    return RandomHistory.cases(14, kinds);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void theExactWriterGivesWhatOnePassGives(
      Histories.Kind kind, String options, @TempDir File folder) throws Exception {
    // With more records for each key a product overflows, which Paimon 2.0 does not allow.
    RandomHistory history = new RandomHistory(folder, kind, options, 300, 8);
    assertEquals(Collections.emptyList(), history.differences());
  }
}
