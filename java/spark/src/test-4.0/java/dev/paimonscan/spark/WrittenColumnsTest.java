package dev.paimonscan.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.spark.PaimonSparkMicroBatchMetadata;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WrittenColumnsTest {
  @Test
  void paimonTellsWhatANativeMicroBatchWrote(@TempDir Path folder) throws Exception {
    SparkSession spark = Sessions.open(Map.of("warehouse", "file:" + folder));
    spark.sql("CREATE TABLE t AS SELECT 1 AS a, 2 AS b");
    List<Optional<List<Integer>>> written = new ArrayList<>();
    VoidFunction2<Dataset<Row>, Long> sink =
        (batch, id) -> written.add(PaimonSparkMicroBatchMetadata.writtenColumnIds(batch));
    spark
        .readStream()
        .table("t")
        .writeStream()
        .option("checkpointLocation", folder.resolve("checkpoint").toString())
        .trigger(Trigger.AvailableNow())
        .foreachBatch(sink)
        .start()
        .awaitTermination();
    assertEquals(List.of(Optional.of(List.of(0, 1))), written);
  }
}
