package dev.paimonscan.flink;

import dev.paimonscan.table.internal.engines.ReadCheck;
import org.apache.flink.api.dag.Transformation;
import org.apache.paimon.table.FileStoreTable;

/**
 * Names the reader in an operator's description, which the execution plan and the web UI show. The
 * planner writes that description after we have made the operator, so the label is put on later,
 * when Flink tells the operator its output type.
 */
final class ReaderLabel {
  private final Transformation<?> step;
  private final String text;

  ReaderLabel(Transformation<?> step, FileStoreTable table) {
    this.step = step;
    text =
        ", reader=["
            + ReadCheck.whyNotNative(table)
                .map(reason -> "Paimon, because " + reason)
                .orElse("native")
            + "]";
  }

  void attach() {
    String description = step.getDescription() == null ? step.getName() : step.getDescription();
    if (!description.endsWith(text)) {
      step.setDescription(description + text);
    }
  }
}
