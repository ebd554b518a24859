package dev.paimonscan.tools;

import java.io.File;
import java.io.FileNotFoundException;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;

/** A parsed command line, and the table that it names. */
final class Arguments {
  interface Command {
    int run(Table table) throws Exception;
  }

  final String command;

  /** {@code null} if none was given. */
  String table;

  int rows;
  Set<Workload> workloads = EnumSet.allOf(Workload.class);
  File folder = new File(cacheFolder(), "paimon-scan/bench");
  boolean withJava = true;
  boolean once;
  Duration idle = Duration.ofHours(1);
  private boolean describesGeneratedTables;
  private final Map<String, String> tableOptions = new HashMap<>();
  private final Map<String, String> catalogOptions = new HashMap<>();

  Arguments(String[] args) {
    Iterator<String> words = Arrays.asList(args).iterator();
    require(words.hasNext(), "a command is missing");
    command = words.next();
    require(command.matches("sample|verify|bench|recover"), "there is no command " + command);
    rows = command.equals("bench") ? 500_000 : 10;
    while (words.hasNext()) {
      String word = words.next();
      if (word.equals("--option") || word.equals("--catalog")) {
        String[] pair = words.hasNext() ? words.next().split("=", 2) : new String[0];
        require(pair.length == 2, word + " takes KEY=VALUE");
        (word.equals("--option") ? tableOptions : catalogOptions).put(pair[0], pair[1]);
      } else if (word.equals("--warehouse")) {
        require(words.hasNext(), "--warehouse takes a folder or a URI");
        catalogOptions.put("warehouse", words.next());
      } else if (word.equals("--rows") && command.equals("sample")) {
        rows = number(word, words, 0);
      } else if (word.equals("--idle") && command.equals("recover")) {
        idle = Duration.ofSeconds(number(word, words, 0));
      } else if (!command.equals("bench") || !takeBenchFlag(word, words)) {
        // What follows an equals sign may be a secret.
        require(!word.startsWith("-"), command + " has no flag " + word.replaceAll("=.*", "=..."));
        require(table == null, command + " takes one table");
        table = word;
      }
    }
    require(table != null || !command.matches("verify|recover"), command + " needs a table");
    require(
        !command.equals("recover") || namesCatalog() && tableOptions.isEmpty(),
        "recover takes DATABASE.TABLE, the --catalog options of its writers, and no --option");
    require(
        table != null || !command.equals("bench") || catalogOptions.isEmpty(),
        "bench with --catalog needs a table");
    require(
        table == null || !describesGeneratedTables,
        "--rows, --only and --folder are for generated tables, so give no table");
  }

  private boolean takeBenchFlag(String flag, Iterator<String> words) {
    describesGeneratedTables |= flag.matches("--rows|--only|--folder");
    switch (flag) {
      case "--rows":
        rows = number(flag, words, 100);
        return true;
      case "--only":
        require(words.hasNext(), "--only takes names");
        workloads = EnumSet.noneOf(Workload.class);
        for (String name : words.next().split(",", -1)) {
          workloads.add(Workload.named(name));
        }
        return true;
      case "--folder":
        require(words.hasNext(), "--folder takes a folder");
        folder = new File(words.next());
        return true;
      case "--threads":
        tableOptions.put(Pass.THREADS_OPTION, Integer.toString(number(flag, words, 1)));
        return true;
      case "--no-java":
        withJava = false;
        return true;
      case "--once":
        once = true;
        return true;
      default:
        return false;
    }
  }

  private static int number(String flag, Iterator<String> words, int least) {
    String text = words.hasNext() ? words.next() : "";
    require(
        text.matches("\\d{1,9}") && Integer.parseInt(text) >= least,
        flag + " takes a number from " + least + " up");
    return Integer.parseInt(text);
  }

  private static String cacheFolder() {
    String chosen = System.getenv("XDG_CACHE_HOME");
    return chosen == null || chosen.isEmpty()
        ? System.getProperty("user.home") + "/.cache"
        : chosen;
  }

  /** Runs a command on the table, while its catalog is open. */
  @SuppressWarnings("try") // Catalog.close() is declared to throw any exception.
  int withTable(Command action) throws Exception {
    if (namesCatalog()) {
      try (Catalog catalog = openCatalog()) {
        return action.run(catalog.getTable(Identifier.fromString(table)).copy(tableOptions));
      }
    }
    boolean hasScheme = table.matches("[A-Za-z][A-Za-z0-9+.-]*:/.*");
    Path path = new Path(hasScheme ? table : "file:" + new File(table).getAbsolutePath());
    FileIO files = FileIO.get(path, context());
    if (!files.exists(new Path(path, "schema"))) {
      throw new FileNotFoundException(table + " is not a Paimon table: it has no schema folder");
    }
    Table opened = FileStoreTableFactory.create(files, path).copy(tableOptions);
    if (Boolean.parseBoolean(opened.options().get("query-auth.enabled"))) {
      throw new IllegalArgumentException(
          table + " has access rules, so open it through its catalog");
    }
    return action.run(opened);
  }

  Catalog openCatalog() {
    return CatalogFactory.createCatalog(context());
  }

  private boolean namesCatalog() {
    return catalogOptions.containsKey("warehouse") || catalogOptions.containsKey("metastore");
  }

  private CatalogContext context() {
    return CatalogContext.create(Options.fromMap(catalogOptions));
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
