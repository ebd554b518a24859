package dev.paimonscan.flink;

import dev.paimonscan.compat.FlinkInternals;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.CheckpointProperties;
import org.apache.flink.runtime.checkpoint.PendingCheckpoint;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Removes what a replacing job has staged when the job ends, and refuses to end it early. Only an
 * operator's coordinator is told of every end of a job, and it lives in the JobManager, so the
 * client may be gone by then.
 */
final class Aborter implements OperatorCoordinator {
  private final Replacement replacement;

  private final Context context;

  private Aborter(Replacement replacement, Context context) {
    this.replacement = replacement;
    this.context = context;
  }

  /**
   * An empty stream. It has its own source, since a batch job makes other operators only when due.
   */
  static DataStream<Long> watching(
      StreamExecutionEnvironment environment, Replacement replacement) {
    return environment
        .fromSequence(0, 0)
        .name("Watch the replace")
        .setParallelism(1)
        .transform("Abort on failure", Types.LONG, new Operators(replacement))
        .setParallelism(1);
  }

  @Override
  public void close() {
    replacement.abort();
  }

  /** To the tasks, a drain looks like the end of the input. Coordinators are asked before them. */
  @Override
  public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> state) {
    PendingCheckpoint pending =
        context.getCheckpointCoordinator().getPendingCheckpoints().get(checkpoint);
    SnapshotType type =
        pending == null
            ? null
            : FlinkInternals.CHECKPOINT_PROPERTIES
                .<CheckpointProperties>call(pending)
                .getCheckpointType();
    if (type instanceof SavepointType && ((SavepointType) type).shouldDrain()) {
      state.completeExceptionally(
          new UnsupportedOperationException(
              "Draining would replace "
                  + replacement.tableName()
                  + " with a part of the query's rows. Cancel the job, or let it end"));
    } else {
      state.complete(new byte[0]);
    }
  }

  @Override
  public void start() {}

  @Override
  public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {}

  @Override
  public void notifyCheckpointComplete(long checkpoint) {}

  @Override
  public void resetToCheckpoint(long checkpoint, byte[] state) {}

  @Override
  public void subtaskReset(int subtask, long checkpoint) {}

  @Override
  public void executionAttemptFailed(int subtask, int attempt, Throwable reason) {}

  @Override
  public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}

  private static final class Operators extends SimpleOperatorFactory<Long>
      implements OneInputStreamOperatorFactory<Long, Long>, CoordinatedOperatorFactory<Long> {
    private static final long serialVersionUID = 1L;

    private final Replacement replacement;

    Operators(Replacement replacement) {
      super(new Nothing());
      this.replacement = replacement;
    }

    @Override
    public Provider getCoordinatorProvider(String name, OperatorID id) {
      return new Coordinators(id, replacement);
    }
  }

  private static final class Nothing extends AbstractStreamOperator<Long>
      implements OneInputStreamOperator<Long, Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(StreamRecord<Long> zero) {}
  }

  private static final class Coordinators implements Provider {
    private static final long serialVersionUID = 1L;

    private final OperatorID id;
    private final Replacement replacement;

    Coordinators(OperatorID id, Replacement replacement) {
      this.id = id;
      this.replacement = replacement;
    }

    @Override
    public OperatorID getOperatorId() {
      return id;
    }

    @Override
    public OperatorCoordinator create(Context context) {
      return new Aborter(replacement, context);
    }
  }
}
