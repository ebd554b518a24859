package dev.paimonscan.write.replace.internal.hive;

import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.NoSuchLockException;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.client.ClientPool;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The exclusive table lock that Paimon's commits take. Unlike theirs it has a heartbeat and names
 * its owner, so that one left by a dead process can be told and broken.
 */
final class HiveLock implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HiveLock.class);
  private static final String AGENT = "paimon-scan-replace";
  private static final long HEARTBEAT_SECONDS = 10;

  private final ClientPool<IMetaStoreClient, TException> clients;
  private final String database;
  private final String table;
  private final long id;
  private final ScheduledExecutorService heart =
      Executors.newSingleThreadScheduledExecutor(
          beat -> {
            Thread thread = new Thread(beat, "paimon-scan-hive-lock");
            thread.setDaemon(true);
            return thread;
          });

  /** Waits for the lock for at most {@code patience}. */
  HiveLock(
      ClientPool<IMetaStoreClient, TException> clients,
      Identifier identifier,
      Duration idle,
      Duration patience)
      throws IOException, TException, InterruptedException {
    this.clients = clients;
    database = identifier.getDatabaseName().toLowerCase(Locale.ROOT);
    table = identifier.getTableName().toLowerCase(Locale.ROOT);
    // Paimon locks a name as it was typed, and Hive 2 tells the spellings apart.
    Set<LockComponent> spellings = new LinkedHashSet<>();
    spellings.add(component(database, table));
    spellings.add(component(identifier.getDatabaseName(), identifier.getTableName()));
    LockRequest request =
        new LockRequest(
            new ArrayList<>(spellings),
            System.getProperty("user.name"),
            InetAddress.getLocalHost().getHostName());
    request.setAgentInfo(AGENT);
    LockResponse response = clients.run(client -> client.lock(request));
    id = response.getLockid();
    try {
      await(response.getState(), idle, patience);
    } catch (IOException | TException | InterruptedException | RuntimeException failure) {
      close();
      throw failure;
    }
    heart.scheduleWithFixedDelay(
        this::beat, HEARTBEAT_SECONDS, HEARTBEAT_SECONDS, TimeUnit.SECONDS);
  }

  private static LockComponent component(String database, String table) {
    LockComponent component = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, database);
    component.setTablename(table);
    component.unsetOperationType();
    return component;
  }

  /** Throws if the lock was broken or has timed out. */
  void checkHeld() throws TException, InterruptedException {
    clients.execute(client -> client.heartbeat(0, id));
  }

  @Override
  public void close() {
    heart.shutdown();
    try {
      release(id);
    } catch (TException e) {
      LOG.warn("Cannot release lock {} on {}.{}; recover will", id, database, table, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void await(LockState first, Duration idle, Duration patience)
      throws IOException, TException, InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    LockState state = first;
    for (long pause = 10; state == LockState.WAITING; pause = Math.min(2 * pause, 2000)) {
      if (System.nanoTime() - deadline > 0) {
        break;
      }
      breakDeadLocks(idle);
      Thread.sleep(pause);
      state = clients.run(client -> client.checkLock(id)).getState();
    }
    if (state != LockState.ACQUIRED) {
      throw new IOException(
          "the metastore's lock on the table is held by another process (see SHOW LOCKS)");
    }
  }

  /** Our own last heartbeat tells the time on the metastore's clock. */
  private void breakDeadLocks(Duration idle) throws TException, InterruptedException {
    ShowLocksRequest request = new ShowLocksRequest();
    request.setDbname(database);
    request.setTablename(table);
    List<ShowLocksResponseElement> locks =
        clients.run(client -> client.showLocks(request)).getLocks();
    long now = 0;
    for (ShowLocksResponseElement lock : locks) {
      now = lock.getLockid() == id ? lock.getLastheartbeat() : now;
    }
    for (ShowLocksResponseElement lock : locks) {
      if (lock.getLockid() < id
          && AGENT.equals(lock.getAgentInfo())
          && now - lock.getLastheartbeat() >= idle.toMillis()) {
        LOG.warn(
            "Breaking lock {} on {}.{}: its owner is silent", lock.getLockid(), database, table);
        release(lock.getLockid());
      }
    }
  }

  private void release(long lock) throws TException, InterruptedException {
    try {
      clients.execute(client -> client.unlock(lock));
    } catch (NoSuchLockException gone) {
      LOG.debug("Lock {} was released already", lock);
    }
  }

  private void beat() {
    try {
      checkHeld();
    } catch (TException | InterruptedException | RuntimeException e) {
      LOG.warn("No heartbeat for lock {} on {}.{}", id, database, table, e);
    }
  }
}
