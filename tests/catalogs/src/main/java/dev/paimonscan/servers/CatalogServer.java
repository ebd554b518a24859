package dev.paimonscan.servers;

import java.io.IOException;
import java.util.Map;

/** A running catalog. Once it is closed, no client can reach it, but its files remain. */
public interface CatalogServer extends AutoCloseable {
  /** A fresh map of the options with which Paimon's {@code CatalogFactory} connects. */
  Map<String, String> catalogOptions();

  /** The port on 127.0.0.1. */
  int port();

  @Override
  void close() throws IOException;
}
