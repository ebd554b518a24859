package dev.paimonscan.write.replace.internal.schemas;

import dev.paimonscan.write.replace.internal.job.Job;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The stored options that tie a schema to a tag or a snapshot. Readers take the latest schema and
 * the latest snapshot separately, so only a schema that names its own data can switch both at once.
 */
public final class Pin {
  private static final String TAG = "scan.tag-name";
  private static final String SNAPSHOT = "scan.snapshot-id";
  private static final String MODE = "scan.mode";
  private static final String CALLBACKS = "commit.callbacks";
  private static final String JOB = "paimon-scan.replace.job";
  private static final String LAST_SNAPSHOT = "paimon-scan.replace.last-old-snapshot";

  /**
   * No such class exists, so stock writers fail rather than commit rows that the pin would hide.
   */
  private static final String FENCE = "dev.paimonscan.TableIsBeingReplaced_RetryOrRunRecover";

  /** The options that a pin sets or removes. */
  public static final List<String> KEYS =
      Arrays.asList(TAG, SNAPSHOT, MODE, CALLBACKS, JOB, LAST_SNAPSHOT);

  private Pin() {}

  public static String newTag(String job) {
    return Job.PREFIX + job;
  }

  public static String oldTag(String job) {
    return Job.PREFIX + job + "-old";
  }

  /** Pins the new definition to the new rows, and fences writers out. */
  public static Map<String, String> toNewRows(
      Map<String, String> options, String job, long lastSnapshot) {
    return fenced(to(TAG, newTag(job), options, job, lastSnapshot));
  }

  /** Pins the old definition to the old rows, and fences writers out. */
  public static Map<String, String> toAnchor(Map<String, String> options, Job job) {
    return fenced(to(SNAPSHOT, Long.toString(job.anchorId()), options, job.id, job.oldSnapshotId));
  }

  /** The same with a tag and no fence, for a server that is about to truncate the table. */
  public static Map<String, String> toOldTag(Map<String, String> options, Job job) {
    return to(TAG, oldTag(job.id), options, job.id, job.oldSnapshotId);
  }

  /** The job that set the pin, or {@code null} if there is none. */
  public static String job(Map<String, String> options) {
    return options.get(JOB);
  }

  public static boolean isToNewRows(Map<String, String> options) {
    return job(options) != null && newTag(job(options)).equals(options.get(TAG));
  }

  /** The last snapshot of the replaced table, or 0 if it had none. */
  public static long lastOldSnapshot(Map<String, String> options) {
    return Long.parseLong(options.get(LAST_SNAPSHOT));
  }

  /** The options with those of the pin set back to what {@code definition} says. */
  public static Map<String, String> restored(
      Map<String, String> options, Map<String, String> definition) {
    Map<String, String> restored = new HashMap<>(options);
    for (String key : KEYS) {
      restored.compute(key, (same, pinned) -> definition.get(key));
    }
    return restored;
  }

  /** The options without a pin, as far as a reader needs them. */
  public static Map<String, String> removed(Map<String, String> options) {
    Map<String, String> removed = new HashMap<>(options);
    if (job(options) != null) {
      removed.keySet().removeAll(KEYS);
    }
    return removed;
  }

  private static Map<String, String> fenced(Map<String, String> options) {
    options.merge(CALLBACKS, FENCE, (own, fence) -> fence + "," + own);
    return options;
  }

  private static Map<String, String> to(
      String key, String rows, Map<String, String> options, String job, long lastSnapshot) {
    Map<String, String> pinned = new HashMap<>(options);
    // An old definition may name its rows already, and Paimon refuses two such options.
    if (options.keySet().stream().noneMatch(Definition::isRedirect)) {
      pinned.remove(MODE);
      pinned.put(key, rows);
    }
    pinned.put(JOB, job);
    pinned.put(LAST_SNAPSHOT, Long.toString(lastSnapshot));
    return pinned;
  }
}
