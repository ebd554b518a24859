package dev.paimonscan.tools;

import java.io.File;
import java.io.FileNotFoundException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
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

  int rows = 10;
  private final Map<String, String> tableOptions = new HashMap<>();
  private final Map<String, String> catalogOptions = new HashMap<>();

  Arguments(String[] args) {
    Iterator<String> words = Arrays.asList(args).iterator();
    require(words.hasNext(), "a command is missing");
    command = words.next();
    require(command.equals("sample") || command.equals("verify"), "there is no command " + command);
    while (words.hasNext()) {
      String word = words.next();
      if (word.equals("--option") || word.equals("--catalog")) {
        String[] pair = words.hasNext() ? words.next().split("=", 2) : new String[0];
        require(pair.length == 2, word + " takes KEY=VALUE");
        (word.equals("--option") ? tableOptions : catalogOptions).put(pair[0], pair[1]);
      } else if (word.equals("--rows") && command.equals("sample")) {
        String count = words.hasNext() ? words.next() : "";
        require(count.matches("\\d{1,9}"), "--rows takes a number");
        rows = Integer.parseInt(count);
      } else {
        // What follows an equals sign may be a secret.
        require(!word.startsWith("-"), command + " has no flag " + word.replaceAll("=.*", "=..."));
        require(table == null, command + " takes one table");
        table = word;
      }
    }
    require(table != null || command.equals("sample"), "verify needs a table");
  }

  /** Runs a command on the table, while its catalog is open. */
  @SuppressWarnings("try") // Catalog.close() is declared to throw any exception.
  int withTable(Command action) throws Exception {
    CatalogContext context = CatalogContext.create(Options.fromMap(catalogOptions));
    if (catalogOptions.containsKey("warehouse") || catalogOptions.containsKey("metastore")) {
      try (Catalog catalog = CatalogFactory.createCatalog(context)) {
        return action.run(catalog.getTable(Identifier.fromString(table)).copy(tableOptions));
      }
    }
    boolean hasScheme = table.matches("[A-Za-z][A-Za-z0-9+.-]*:/.*");
    Path path = new Path(hasScheme ? table : "file:" + new File(table).getAbsolutePath());
    FileIO files = FileIO.get(path, context);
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

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
