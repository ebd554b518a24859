package dev.paimonscan.flink;

import org.apache.paimon.flink.FlinkCatalog;
import org.apache.paimon.options.Options;

/** Makes the catalog {@code 'type'='paimon-scan'}, which takes the options of Paimon's own. */
public final class FlinkCatalogFactory extends org.apache.paimon.flink.FlinkCatalogFactory {
  /** Flink calls this. */
  public FlinkCatalogFactory() {}

  @Override
  public String factoryIdentifier() {
    return "paimon-scan";
  }

  @Override
  public FlinkCatalog createCatalog(Context context) {
    return new ScanCatalog(
        super.createCatalog(context),
        Options.fromMap(context.getOptions()),
        context.getClassLoader());
  }
}
