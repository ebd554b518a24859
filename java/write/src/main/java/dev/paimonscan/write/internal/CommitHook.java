package dev.paimonscan.write.internal;

import dev.paimonscan.compat.Call;
import dev.paimonscan.compat.StandIn;
import dev.paimonscan.compat.WriteInternals;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.operation.FileStoreCommit;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.TableCommitImpl;

/** Sees the files of each commit before Paimon does, by whichever call they come. */
public interface CommitHook {
  /**
   * May change the list. {@code overwritten} is {@code null} unless the commit overwrites. Then it
   * has the partitions that the commit lists, or else those that it writes.
   */
  void before(List<CommitMessage> messages, List<BinaryRow> overwritten) throws Exception;

  static void add(TableCommitImpl commit, CommitHook hook) {
    FileStoreCommit stock = WriteInternals.COMMIT.get(commit);
    StandIn.Handler handler =
        (self, call) -> {
          for (Object argument : call.arguments()) {
            if (argument instanceof ManifestCommittable) {
              List<CommitMessage> messages = ((ManifestCommittable) argument).fileCommittables();
              hook.before(messages, overwritten(call, messages));
            }
          }
          Object result = call.on(stock);
          return result == stock ? self : result;
        };
    WriteInternals.COMMIT.set(commit, StandIn.of(FileStoreCommit.class, handler));
  }

  @SuppressWarnings("unchecked") // No other overwrite takes a list.
  static List<BinaryRow> overwritten(Call call, List<CommitMessage> messages) {
    if (!call.name().startsWith("overwrite")) {
      return null;
    }
    return call.arguments()[0] instanceof List
        ? (List<BinaryRow>) call.arguments()[0]
        : messages.stream().map(CommitMessage::partition).distinct().collect(Collectors.toList());
  }
}
