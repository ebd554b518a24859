package dev.paimonscan.table;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.options.ConfigOption;

/**
 * Chooses the table options that go into a descriptor. Engines, catalogs and users keep anything in
 * a table's options, so only the families that Paimon's reader knows are passed on.
 */
final class PublicOptions {
  /** They tell of a catalog, a store, a secret or a class. None bears on rows. */
  private static final Pattern PRIVATE =
      Pattern.compile(
          "^(blob-descriptor|fs|hadoop|header|hive|metadata\\.iceberg|metastore)\\.|^path$"
              + "|secret|password|token|credential|access.?key|callback"
              + "|(^|[._-])(class|classes|ur[il]s?)($|[._-])");

  /** They hold a column's name, which may be any word. */
  private static final Pattern OF_COLUMN = Pattern.compile("(fields|file-index)\\..*|.*#.*");

  /** The keys up to their first dot. */
  private static final Set<String> FAMILIES = families();

  private PublicOptions() {}

  static Map<String, String> of(Map<String, String> options) {
    Map<String, String> kept = new TreeMap<>(options);
    kept.keySet().removeIf(key -> !isPublic(key));
    return kept;
  }

  private static boolean isPublic(String key) {
    return FAMILIES.contains(family(key))
        && (OF_COLUMN.matcher(key).matches()
            || !PRIVATE.matcher(key.toLowerCase(Locale.ROOT)).find());
  }

  private static String family(String key) {
    return key.split("\\.", 2)[0];
  }

  private static Set<String> families() {
    Set<String> families =
        new HashSet<>(
            Arrays.asList(
                "fields", "file-index", "avro", "blob", "csv", "json", "orc", "parquet", "row"));
    // The Parquet reader takes this catalog option from the table.
    families.add("case-sensitive");
    addFamilies(CoreOptions.class, families);
    // Their older keys, such as "quote", have no prefix.
    for (String format : new String[] {"csv.CsvOptions", "json.JsonOptions"}) {
      try {
        addFamilies(Class.forName("org.apache.paimon.format." + format), families);
      } catch (ClassNotFoundException hostLacksTheFormat) {
        continue;
      }
    }
    return families;
  }

  private static void addFamilies(Class<?> owner, Set<String> families) {
    for (Field field : owner.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) && field.getType() == ConfigOption.class) {
        ConfigOption<?> option =
            (ConfigOption<?>) Members.fieldOr(null, owner, field.getName(), null);
        families.add(family(option.key()));
        option.fallbackKeys().forEach(older -> families.add(family(older.getKey())));
      }
    }
  }
}
