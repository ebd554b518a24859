package dev.paimonscan.spark;

import dev.paimonscan.table.internal.pieces.Pieces;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.spark.PaimonInputPartition;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;
import scala.collection.Iterator;
import scala.collection.mutable.ListBuffer;

/** Gives each piece of a large split a task of its own. */
final class PiecePartitions {
  private final List<Split> splits;
  private final Pieces pieces;

  PiecePartitions(PaimonScan scan, ReadBuilder builder) {
    splits = Arrays.asList(scan.inputSplits());
    pieces = new Pieces(builder, splits, SparkSession.active().sparkContext().defaultParallelism());
  }

  boolean cutsAny() {
    return splits.stream().anyMatch(split -> pieces.of(split).size() > 1);
  }

  /** The rows keep their order. */
  InputPartition[] from(InputPartition[] paimons) {
    List<InputPartition> partitions = new ArrayList<>();
    for (InputPartition partition : paimons) {
      List<Split> uncut = new ArrayList<>();
      Iterator<Split> each = ((PaimonInputPartition) partition).splits().iterator();
      while (each.hasNext()) {
        Split split = each.next();
        List<Split> parts = pieces.of(split);
        if (parts.size() == 1) {
          uncut.add(split);
        } else {
          moveTo(partitions, uncut);
          parts.forEach(piece -> partitions.add(PaimonInputPartition.apply(piece)));
        }
      }
      moveTo(partitions, uncut);
    }
    return partitions.toArray(new InputPartition[0]);
  }

  private static void moveTo(List<InputPartition> partitions, List<Split> splits) {
    if (!splits.isEmpty()) {
      // Scala 2.12 and 2.13 have no converter in common that is not deprecated.
      ListBuffer<Split> list = new ListBuffer<>();
      splits.forEach(list::$plus$eq);
      partitions.add(PaimonInputPartition.apply(list.toList()));
      splits.clear();
    }
  }
}
