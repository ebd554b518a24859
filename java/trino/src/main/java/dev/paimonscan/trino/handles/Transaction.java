package dev.paimonscan.trino.handles;

import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.UUID;

/** Names the tables that the coordinator has loaded for one transaction. */
public record Transaction(UUID id) implements ConnectorTransactionHandle {}
