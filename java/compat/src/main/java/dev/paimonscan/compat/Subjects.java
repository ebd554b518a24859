package dev.paimonscan.compat;

import java.security.AccessController;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import javax.security.auth.Subject;

/** Carries the caller's {@code Subject} to another thread, on any JDK. */
public final class Subjects {
  /** It has {@code Subject.current} and {@code callAs}, with which code for Java 8 cannot link. */
  private static final int FIRST_JDK = 18;

  private static final boolean HAS_CURRENT =
      Double.parseDouble(System.getProperty("java.specification.version")) >= FIRST_JDK;

  private Subjects() {}

  /**
   * {@code work} as it would run on this thread, whichever thread calls it. If this thread has no
   * subject then neither has the work, even on a thread that inherited one.
   */
  public static <T> Callable<T> asCaller(Callable<T> work) {
    return HAS_CURRENT ? withCallAs(work) : withDoAs(work);
  }

  private static <T> Callable<T> withDoAs(Callable<T> work) {
    Subject subject = Subject.getSubject(AccessController.getContext());
    return () -> {
      try {
        return Subject.doAs(subject, (PrivilegedExceptionAction<T>) work::call);
      } catch (PrivilegedActionException wrapped) {
        throw wrapped.getException();
      }
    };
  }

  private static <T> Callable<T> withCallAs(Callable<T> work) {
    Object subject = Reach.run(() -> Subject.class.getMethod("current").invoke(null));
    return () -> {
      try {
        return Reach.run(
            () ->
                Subject.class
                    .getMethod("callAs", Subject.class, Callable.class)
                    .invoke(null, subject, work));
      } catch (CompletionException wrapped) {
        throw (Exception) wrapped.getCause();
      }
    };
  }
}
