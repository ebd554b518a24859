package dev.paimonscan.trino;

import dev.paimonscan.trino.catalog.Warehouse;
import io.trino.plugin.base.Versions;
import io.trino.spi.Plugin;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.util.List;
import java.util.Map;

/** The class that Trino finds in the plug-in's folder. */
public final class PaimonScanPlugin implements Plugin {
  @Override
  public Iterable<ConnectorFactory> getConnectorFactories() {
    return List.of(new Factory());
  }

  private static final class Factory implements ConnectorFactory {
    @Override
    public String getName() {
      return "paimon_scan";
    }

    @Override
    public Connector create(
        String catalog, Map<String, String> properties, ConnectorContext context) {
      // The layout of Trino's blocks changes between releases.
      Versions.checkStrictSpiVersionMatch(context, this);
      return new PaimonScanConnector(new Warehouse(properties), context);
    }
  }
}
