package dev.paimonscan.table;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.paimonscan.table.internal.descriptor.TupleLists;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.Test;

class TupleListsTest {
  @Test
  void onlyAColumnThatEveryBranchFixesGetsAList() {
    PredicateBuilder is = new PredicateBuilder(RowType.of(DataTypes.INT(), DataTypes.INT()));
    List<Predicate> pairs = new ArrayList<>();
    for (int n = 0; n < 1000; n++) {
      pairs.add(PredicateBuilder.and(is.equal(0, n), is.equal(1, -n)));
    }
    assertEquals("true true false false", verdicts(pairs));
    pairs.add(PredicateBuilder.and(is.equal(0, 5), is.greaterThan(1, 0)));
    assertEquals("true true true false", verdicts(pairs));
    pairs.add(is.isNull(0));
    assertEquals("true false true false", verdicts(pairs));
  }

  private static String verdicts(List<Predicate> branches) {
    Predicate hint = TupleLists.weakened(PredicateBuilder.or(branches));
    List<String> verdicts = new ArrayList<>();
    for (int[] row : new int[][] {{7, -7}, {7, -8}, {5, 1}, {1000, 0}}) {
      verdicts.add("" + hint.test(GenericRow.of(row[0], row[1])));
    }
    return String.join(" ", verdicts);
  }
}
