package dev.paimonscan.flink;

import dev.paimonscan.write.internal.buckets.BucketLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.paimon.flink.sink.StoreSinkWriteState;
import org.apache.paimon.flink.sink.StoreSinkWriteState.StateValue;

/**
 * Shares a subtask's state among its writers, and drops that of buckets which a rescale retired.
 */
final class StateByCount {
  private final StoreSinkWriteState whole;
  private final BucketLayout layout;

  /** By table and key, what each count's writer put last. */
  private final Map<List<String>, Map<Integer, List<StateValue>>> parts = new HashMap<>();

  StateByCount(StoreSinkWriteState whole, BucketLayout layout) {
    this.whole = whole;
    this.layout = layout;
  }

  StoreSinkWriteState of(int count) {
    return new StoreSinkWriteState() {
      @Override
      public List<StateValue> get(String table, String key) {
        List<StateValue> all = whole.get(table, key);
        return all == null
            ? null
            : all.stream()
                .filter(value -> layout.count(value.partition()) == count && value.bucket() < count)
                .collect(Collectors.toList());
      }

      @Override
      public void put(String table, String key, List<StateValue> values) {
        Map<Integer, List<StateValue>> byCount =
            parts.computeIfAbsent(Arrays.asList(table, key), none -> new HashMap<>());
        byCount.put(count, values);
        List<StateValue> joined = new ArrayList<>();
        byCount.values().forEach(joined::addAll);
        whole.put(table, key, joined);
      }

      @Override
      public void snapshotState() throws Exception {
        whole.snapshotState();
      }

      @Override
      public int getSubtaskId() {
        return whole.getSubtaskId();
      }
    };
  }
}
