package dev.paimonscan.trino;

import io.airlift.units.Duration;
import io.trino.plugin.base.session.PropertyMetadataUtil;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What a user can set with {@code SET SESSION}. */
public final class SessionProperties {
  private static final String NATIVE_ENABLED = "native_enabled";
  private static final String FILTER_WAIT = "dynamic_filtering_wait_timeout";

  static final List<PropertyMetadata<?>> ALL =
      List.of(
          PropertyMetadata.booleanProperty(
              NATIVE_ENABLED, "If false, Paimon's reader reads every split", true, false),
          PropertyMetadataUtil.durationProperty(
              FILTER_WAIT,
              "How long the planning of splits waits for a join's dynamic filters",
              new Duration(1, TimeUnit.SECONDS),
              false));

  private SessionProperties() {}

  public static boolean isNativeEnabled(ConnectorSession session) {
    return session.getProperty(NATIVE_ENABLED, Boolean.class);
  }

  public static long filterWaitMillis(ConnectorSession session) {
    return session.getProperty(FILTER_WAIT, Duration.class).toMillis();
  }
}
