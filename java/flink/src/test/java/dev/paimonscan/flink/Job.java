package dev.paimonscan.flink;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;

/** A job on the tests' cluster. */
final class Job {
  final JobID id;

  Job(JobID id) {
    this.id = id;
  }

  /** As {@link Cluster#await}, but it gives up when the job fails. */
  void await(Object expected, Callable<?> actual) throws Exception {
    Cluster.await(
        expected,
        () -> {
          if (Cluster.RUNNING.getJobStatus(id).get() == JobStatus.FAILED) {
            throw new AssertionError(failure());
          }
          return actual.call();
        });
  }

  /** Waits until its tasks have taken so many rows from their sources. */
  void awaitInput(long rows) throws Exception {
    await(true, () -> Metrics.sum(id, "Writer", "numRecordsIn") >= rows);
    awaitTasks();
  }

  void awaitTasks() throws Exception {
    await(
        true,
        () -> {
          AccessExecutionGraph graph = Cluster.RUNNING.getExecutionGraph(id).get();
          return graph.getState() == JobStatus.RUNNING
              && StreamSupport.stream(graph.getAllExecutionVertices().spliterator(), false)
                  .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING);
        });
  }

  /** Commits what it has written, and returns the savepoint. */
  String stop(Path folder) throws Exception {
    awaitTasks();
    String savepoint =
        Cluster.RUNNING
            .stopWithSavepoint(id, folder.toUri().toString(), false, SavepointFormatType.CANONICAL)
            .get();
    Cluster.RUNNING.requestJobResult(id).get();
    return savepoint;
  }

  boolean hasEnded() throws Exception {
    return Cluster.RUNNING.getJobStatus(id).get().isGloballyTerminalState();
  }

  void cancel() throws Exception {
    Cluster.RUNNING.cancelJob(id).get();
    Cluster.RUNNING.requestJobResult(id).get();
  }

  /** Waits for its end, and returns the stack trace. */
  String failure() throws Exception {
    return Cluster.RUNNING
        .requestJobResult(id)
        .get(2, TimeUnit.MINUTES)
        .getSerializedThrowable()
        .map(failure -> failure.getFullStringifiedStackTrace())
        .orElse("The job did not fail");
  }
}
