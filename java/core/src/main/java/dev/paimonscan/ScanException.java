package dev.paimonscan;

/** A failure whose class says what a host can do about it, and whose message names the cause. */
public abstract class ScanException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private ScanException(String message) {
    super(message);
  }

  /**
   * The host's input is malformed: a descriptor, a split, an option, or a handle that is closed.
   */
  public static final class Invalid extends ScanException {
    private static final long serialVersionUID = 1L;

    public Invalid(String message) {
      super(message);
    }
  }

  /** The input is well-formed, but cannot be read exactly. Another reader may be used. */
  public static final class Unsupported extends ScanException {
    private static final long serialVersionUID = 1L;

    public Unsupported(String message) {
      super(message);
    }
  }

  /** A file does not exist. */
  public static final class NotFound extends ScanException {
    private static final long serialVersionUID = 1L;

    public NotFound(String message) {
      super(message);
    }
  }

  /** The store refused the credentials. */
  public static final class Denied extends ScanException {
    private static final long serialVersionUID = 1L;

    public Denied(String message) {
      super(message);
    }
  }

  /** The store failed in another way. Trying again may help. */
  public static final class Io extends ScanException {
    private static final long serialVersionUID = 1L;

    public Io(String message) {
      super(message);
    }
  }

  /** A file is truncated or damaged. */
  public static final class Corrupt extends ScanException {
    private static final long serialVersionUID = 1L;

    public Corrupt(String message) {
      super(message);
    }
  }

  /** Stored values break a rule of the table, or do not fit the type asked for. */
  public static final class Data extends ScanException {
    private static final long serialVersionUID = 1L;

    public Data(String message) {
      super(message);
    }
  }

  /** The scan's memory budget is too small. The message says what is needed. */
  public static final class Memory extends ScanException {
    private static final long serialVersionUID = 1L;

    public Memory(String message) {
      super(message);
    }
  }

  /** The scan was cancelled, or closed by another thread. */
  public static final class Cancelled extends ScanException {
    private static final long serialVersionUID = 1L;

    public Cancelled(String message) {
      super(message);
    }
  }

  /** A fault in paimon-scan. */
  public static final class Internal extends ScanException {
    private static final long serialVersionUID = 1L;

    public Internal(String message) {
      super(message);
    }
  }

  /** The native library could not be loaded. Another reader may be used. */
  public static final class Unavailable extends ScanException {
    private static final long serialVersionUID = 1L;

    public Unavailable(String message) {
      super(message);
    }
  }
}
