package dev.paimonscan.spark;

import static dev.paimonscan.spark.Plans.scans;
import static dev.paimonscan.spark.Sessions.rows;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.paimonscan.internal.Native;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whichever thread holds a batch, and for however long, it never reads freed memory. */
class BatchLifetimeTest {
  private static final int ROWS = 30_000;

  /** Carries objects out of tasks, which run in this process. */
  private static final BlockingQueue<Object> KEPT = new LinkedBlockingQueue<>();

  private static SparkSession spark;

  @BeforeAll
  static void write(@TempDir Path folder) {
    spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    // Batches of this size go back to the system when they are freed.
    spark.sql(
        "CREATE TABLE big AS SELECT id, repeat(md5(string(id)), 16) AS name FROM range(0, %d, 1, 1)"
            .formatted(ROWS));
  }

  @Test
  void scriptsAndPipesThatEndEarlyLeaveTheirWriterThreadsBehind() {
    String transform = "SELECT TRANSFORM(id, name) USING 'cat' AS (a, b) FROM ";
    List<String> first = rows(spark.sql(transform + "stock.db.big LIMIT 1"));
    for (int turn = 0; turn < 6; turn++) {
      assertEquals(first, rows(spark.sql(transform + "big LIMIT 1")));
      assertEquals(
          first, spark.table("big").toJavaRDD().map(row -> row.mkString("|")).pipe("cat").take(1));
    }
    assertEquals(
        ROWS, spark.table("big").toJavaRDD().map(row -> row.mkString()).pipe("cat").count());
  }

  @Test
  void aBatchAndItsStringsOutliveTheirTask() throws Exception {
    scan()
        .executeColumnar()
        .toJavaRDD()
        .foreachPartition(
            batches -> {
              ColumnarBatch batch = batches.next();
              KEPT.addAll(List.of(batch, batch.column(1).getUTF8String(7)));
            });
    ColumnarBatch batch = (ColumnarBatch) KEPT.take();
    UTF8String name = (UTF8String) KEPT.take();
    // This takes the memory that the library has freed.
    List<Row> expected = spark.sql("SELECT upper(name), name FROM big").takeAsList(batch.numRows());

    assertEquals(expected.get(7).getString(1), name.toString());
    for (int row = 0; row < batch.numRows(); row++) {
      assertEquals(row, batch.column(0).getLong(row));
      assertEquals(expected.get(row).getString(1), batch.column(1).getUTF8String(row).toString());
    }
  }

  @Test
  void cachedBatchesHaveTheRows() {
    String digest = "SELECT count(*), sum(hash(*)) FROM ";
    spark.sql("CACHE TABLE cached AS SELECT * FROM big");
    assertEquals(rows(spark.sql(digest + "stock.db.big")), rows(spark.sql(digest + "cached")));
    spark.sql("UNCACHE TABLE cached");
  }

  @Test
  void aThreadThatReadsOnAfterItsTaskGetsAnErrorAndHoldsNothing() throws Exception {
    PartitionReaderFactory factory = scan().readerFactory();
    InputPartition partition = scan().inputPartitions().head();
    spark.range(0, 1, 1, 1).toJavaRDD().foreach(one -> KEPT.add(TaskContext.get()));
    long handles = Native.openHandles();
    TaskContext$.MODULE$.setTaskContext((TaskContext) KEPT.take());
    try {
      assertThrows(IOException.class, factory.createColumnarReader(partition)::next);
    } finally {
      TaskContext$.MODULE$.unset();
    }
    assertTrue(Native.openHandles() <= handles);
  }

  @Test
  void aCloseMayRaceAReadAndNeverPassesForTheEnd() throws Exception {
    PartitionReaderFactory factory = scan().readerFactory();
    InputPartition partition = scan().inputPartitions().head();
    long handles = Native.openHandles();
    spark
        .range(0, 1, 1, 1)
        .toJavaRDD()
        .foreach(
            one -> {
              for (int millis = 0; millis < 30; millis++) {
                KEPT.add(readUntilClosed(factory.createColumnarReader(partition), millis));
              }
              assertEquals(
                  0, TaskContext.get().taskMemoryManager().getMemoryConsumptionForThisTask());
            });
    List<Object> endings = new ArrayList<>();
    KEPT.drainTo(endings);
    assertInstanceOf(Exception.class, endings.get(0));
    endings.forEach(end -> assertTrue(end instanceof Exception || end.equals(ROWS), end::toString));
    assertTrue(Native.openHandles() <= handles);
  }

  /** How many right rows there were, or what was thrown. */
  private static Object readUntilClosed(PartitionReader<ColumnarBatch> reader, int millis)
      throws Exception {
    BlockingQueue<Object> ending = new LinkedBlockingQueue<>();
    new Thread(
            () -> {
              int count = 0;
              try {
                while (reader.next()) {
                  ColumnarBatch batch = reader.get();
                  for (int row = 0; row < batch.numRows(); row++) {
                    assertEquals(count++, batch.column(0).getLong(row));
                    assertEquals(512, batch.column(1).getUTF8String(row).numChars());
                  }
                }
                ending.add(count);
              } catch (Throwable thrown) {
                ending.add(thrown);
              }
            })
        .start();
    Thread.sleep(millis);
    reader.close();
    return ending.take();
  }

  private static BatchScanExec scan() {
    BatchScanExec scan = scans(spark.table("big")).get(0);
    assertTrue(scan.supportsColumnar());
    return scan;
  }
}
