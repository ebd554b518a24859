package dev.paimonscan.trino.reading;

import dev.paimonscan.trino.handles.Column;
import dev.paimonscan.trino.handles.ScanHandle;
import dev.paimonscan.trino.handles.ScanSetup;
import dev.paimonscan.trino.handles.ScanSplit;
import dev.paimonscan.trino.types.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.FixedPageSource;
import io.trino.spi.connector.MemoryContext;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;

/** Opens the splits of one task. */
public final class PageSources implements ConnectorPageSourceProvider {
  private final TrinoTypes types;
  private final Configuration hadoop;
  private final KillWatch killWatch;
  private final Map<UUID, TaskScan> scans = new ConcurrentHashMap<>();

  public PageSources(TrinoTypes types, Configuration hadoop, KillWatch killWatch) {
    this.types = types;
    this.hadoop = hadoop;
    this.killWatch = killWatch;
  }

  @Override
  public ConnectorPageSource createPageSource(
      ConnectorTransactionHandle transaction,
      ConnectorSession session,
      ConnectorSplit split,
      ConnectorTableHandle handle,
      Optional<ConnectorTableCredentials> credentials,
      List<ColumnHandle> columns,
      DynamicFilter joins,
      MemoryContext memory) {
    OptionalLong count = ((ScanHandle) handle).count();
    if (count.isPresent()) {
      Block[] blocks = new Block[columns.size()];
      Arrays.fill(blocks, new LongArrayBlock(1, Optional.empty(), new long[] {count.getAsLong()}));
      return new FixedPageSource(List.of(new Page(1, blocks)));
    }
    ScanSetup setup = (ScanSetup) credentials.orElseThrow();
    TaskScan scan =
        scans.computeIfAbsent(
            setup.id(),
            id -> new TaskScan((ScanHandle) handle, setup, session.getQueryId(), types, hadoop));
    return new SplitPageSource(
        scan,
        (ScanSplit) split,
        columns.stream().map(Column.class::cast).toList(),
        joins,
        memory,
        killWatch);
  }
}
