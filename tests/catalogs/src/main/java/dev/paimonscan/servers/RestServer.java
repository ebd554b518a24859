package dev.paimonscan.servers;

import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import okhttp3.mockwebserver.Dispatcher;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import okhttp3.mockwebserver.RecordedRequest;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.catalog.TableMetadata;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.options.Options;
import org.apache.paimon.rest.RESTCatalogServer;
import org.apache.paimon.rest.auth.AuthProvider;
import org.apache.paimon.rest.auth.BearTokenAuthProvider;
import org.apache.paimon.rest.responses.ConfigResponse;

/** Paimon's reference REST server, which comes in the test jar of {@code paimon-core}. */
public final class RestServer implements CatalogServer {
  /** The credential that clients must show. */
  public static final String TOKEN = "rest-catalog-bearer";

  private final String name = UUID.randomUUID().toString();
  private final MockWebServer http = new MockWebServer();
  private final List<String> authorized = new CopyOnWriteArrayList<>();
  private final Map<String, String> rules = new ConcurrentHashMap<>();
  private final RESTCatalogServer reference;
  private final int port;
  private volatile Runnable beforeRequest = () -> {};
  private volatile Consumer<String> beforeChange = call -> {};

  /** Starts a server whose tables are in {@code folder}. */
  public RestServer(Path folder) throws IOException {
    Map<String, String> defaults = new HashMap<>();
    defaults.put("prefix", "paimon");
    defaults.put("warehouse", name);
    AuthProvider bearer = new BearTokenAuthProvider(TOKEN);
    reference =
        new RESTCatalogServer(
            "file:" + folder.resolve("warehouse").toAbsolutePath(),
            bearer,
            new ConfigResponse(defaults, new HashMap<>()),
            name);
    Dispatcher dispatcher = reference.initDispatcher(bearer);
    http.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) throws InterruptedException {
            // The server would keep every request for inspection.
            http.takeRequest();
            return answer(dispatcher, request);
          }
        });
    http.setServerSocketFactory(new PromptSockets());
    http.start(InetAddress.getByName("127.0.0.1"), 0);
    port = http.getPort();
  }

  /**
   * Keeps tables on another store, which the reference server has no setting for. Call it before
   * the first request.
   */
  public void moveWarehouse(String location, Map<String, String> storageOptions)
      throws IOException, ReflectiveOperationException {
    org.apache.paimon.fs.Path path = new org.apache.paimon.fs.Path(location);
    CatalogContext context = CatalogContext.create(Options.fromMap(storageOptions));
    Field catalog = field("catalog");
    catalog.set(
        reference,
        catalog
            .getType()
            .getConstructor(FileIO.class, org.apache.paimon.fs.Path.class, CatalogContext.class)
            .newInstance(FileIO.get(path, context), path, context));
  }

  /** The server's own controls: published snapshots, permissions, masks and vended tokens. */
  public RESTCatalogServer controls() {
    return reference;
  }

  /** Runs {@code hook} before each request is served. It may send requests of its own. */
  public void beforeEachRequest(Runnable hook) {
    beforeRequest = hook;
  }

  /** Gives {@code hook} the method and path of each request but a GET. If it throws, that fails. */
  public void beforeEachChange(Consumer<String> hook) {
    beforeChange = hook;
  }

  /** Answers a table's authorization requests with this JSON, which may hold any rule. */
  public void answerAuthorization(String table, String json) {
    rules.put(table, json);
  }

  /** The tables, such as {@code t$branch_b}, whose authorization was asked since the last call. */
  public List<String> takeAuthorized() {
    List<String> taken = new ArrayList<>(authorized);
    authorized.clear();
    return taken;
  }

  @Override
  public Map<String, String> catalogOptions() {
    Map<String, String> options = new HashMap<>();
    options.put("metastore", "rest");
    options.put("uri", "http://127.0.0.1:" + port);
    options.put("warehouse", name);
    options.put("token.provider", "bear");
    options.put("token", TOKEN);
    return options;
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public void close() throws IOException {
    http.shutdown();
  }

  private MockResponse answer(Dispatcher dispatcher, RecordedRequest request)
      throws InterruptedException {
    try {
      beforeRequest.run();
      if (!request.getMethod().equals("GET")) {
        beforeChange.accept(request.getMethod() + " " + request.getPath());
      }
      List<String> path = request.getRequestUrl().pathSegments();
      if (path.get(path.size() - 1).equals("auth")) {
        String table = path.get(path.size() - 2);
        authorized.add(table);
        if (rules.containsKey(table)) {
          return new MockResponse().setBody(rules.get(table));
        }
      }
      // Its state is in plain maps.
      synchronized (reference) {
        MockResponse response = dispatcher.dispatch(request);
        if (path.get(path.size() - 1).equals("branches")) {
          nameBranches();
        }
        return response;
      }
    } catch (RuntimeException | ReflectiveOperationException | LinkageError crash) {
      // With no answer the client would wait for ever.
      return new MockResponse().setResponseCode(500).setBody(crash.toString());
    }
  }

  /**
   * The reference server gives a new branch main's options, and so writes the hint of a branch's
   * latest snapshot into main's folder.
   */
  @SuppressWarnings("unchecked")
  private void nameBranches() throws ReflectiveOperationException {
    ((Map<String, TableMetadata>) field("tableMetadataStore").get(reference))
        .replaceAll(
            (table, metadata) -> {
              String branch = Identifier.fromString(table).getBranchName();
              if (branch == null) {
                return metadata;
              }
              Map<String, String> options = new HashMap<>(metadata.schema().options());
              options.put("branch", branch);
              return new TableMetadata(
                  metadata.schema().copy(options), metadata.isExternal(), metadata.uuid());
            });
  }

  private static Field field(String name) throws NoSuchFieldException {
    Field field = RESTCatalogServer.class.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
