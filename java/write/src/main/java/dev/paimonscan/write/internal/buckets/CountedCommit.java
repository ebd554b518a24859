package dev.paimonscan.write.internal.buckets;

import static dev.paimonscan.compat.WriteInternals.COMMIT;
import static dev.paimonscan.compat.WriteInternals.MESSAGE_COUNT;

import dev.paimonscan.compat.Reach;
import dev.paimonscan.compat.StandIn;
import dev.paimonscan.write.internal.CommitHook;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableCommitImpl;

/** Keeps one count in each partition through a commit, where Paimon cannot be asked to. */
public final class CountedCommit {
  private final FileStoreTable table;
  private final Map<BinaryRow, Integer> used = new HashMap<>();
  private long checkedSnapshot;

  private CountedCommit(FileStoreTable table) {
    this.table = table;
  }

  /**
   * Checks each append as it begins, and again before each attempt to publish its snapshot, which
   * the committer makes through the field {@code publisher}. An attempt succeeds only on top of the
   * snapshot that was checked, so no rescale can come between.
   */
  public static <P> void check(
      FileStoreTable table, TableCommitImpl commit, Reach publisher, Class<P> type) {
    CountedCommit counts = new CountedCommit(table);
    Object committer = COMMIT.get(commit);
    Object stock = publisher.get(committer);
    StandIn.Handler checked =
        (self, call) -> {
          if (!call.name().equals("close")) {
            counts.check();
          }
          return call.on(stock);
        };
    publisher.set(committer, StandIn.of(type, checked));
    CommitHook.add(commit, counts::begin);
  }

  private void begin(List<CommitMessage> messages, List<BinaryRow> overwritten) {
    used.clear();
    checkedSnapshot = 0;
    if (overwritten == null) {
      messages.forEach(this::note);
      check();
    }
  }

  private void note(CommitMessage message) {
    if (!((CommitMessageImpl) message).newFilesIncrement().newFiles().isEmpty()) {
      Integer count = MESSAGE_COUNT.exists() ? MESSAGE_COUNT.get(message) : null;
      used.put(message.partition(), count == null ? table.coreOptions().bucket() : count);
    }
  }

  private void check() {
    Snapshot latest = used.isEmpty() ? null : table.snapshotManager().latestSnapshot();
    if (latest == null || latest.id() == checkedSnapshot) {
      return;
    }
    BucketLayout.countsIn(table, latest, used.keySet())
        .forEach(
            (partition, counts) -> {
              for (int found : counts) {
                if (found != used.get(partition)) {
                  throw BucketLayout.stale(table, partition, used.get(partition), found);
                }
              }
            });
    checkedSnapshot = latest.id();
  }

  /**
   * Spark deletes files under the table's count. A filtered scan prunes each entry by its own
   * count, so it could keep a file's addition and miss its deletion.
   */
  public static void stampDeletions(TableCommitImpl commit, BucketLayout layout) {
    CommitHook.add(
        commit,
        (messages, overwritten) -> {
          for (CommitMessage message : messages) {
            if (!((CommitMessageImpl) message).newFilesIncrement().deletedFiles().isEmpty()) {
              MESSAGE_COUNT.set(message, layout.count(message.partition()));
            }
          }
        });
  }
}
