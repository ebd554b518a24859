package dev.paimonscan.catalogs;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileIOLoader;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.junit.jupiter.api.function.Executable;

/**
 * Runs an action in the middle of planning, just before its n-th step. A step is a file read by the
 * planning thread or a request to the REST server, so that a race is forced and not hoped for.
 */
@SuppressWarnings("serial")
final class Interruption implements FileIOLoader {
  private final AtomicInteger stepsLeft = new AtomicInteger(-1);
  private final Thread planner = Thread.currentThread();
  private volatile Executable action;
  private volatile Throwable failure;

  void arm(int step, Executable action) {
    this.action = action;
    stepsLeft.set(step);
  }

  /** Returns false if planning ended before that step. */
  boolean disarm() {
    if (failure != null) {
      throw new AssertionError("the interruption failed", failure);
    }
    return stepsLeft.getAndSet(-1) < 0;
  }

  void step() {
    if (stepsLeft.getAndDecrement() == 0) {
      try {
        action.execute();
      } catch (Throwable e) {
        failure = e;
      }
    }
  }

  @Override
  public String getScheme() {
    return "file";
  }

  @Override
  public FileIO load(Path warehouse) {
    return new LocalFileIO() {
      @Override
      public SeekableInputStream newInputStream(Path path) throws IOException {
        stepOfPlanner();
        return super.newInputStream(path);
      }

      @Override
      public FileStatus[] listStatus(Path path) throws IOException {
        stepOfPlanner();
        return super.listStatus(path);
      }
    };
  }

  /** An action that commits would wait for the pool that reads manifests, so none runs there. */
  private void stepOfPlanner() {
    if (Thread.currentThread() == planner) {
      step();
    }
  }
}
