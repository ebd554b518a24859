package dev.paimonscan.spark;

import dev.paimonscan.spark.RandomStatements.Subject;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.apache.paimon.spark.SparkProcedures;

/** Calls the connector's procedures, in rounds in which each form has its turn. */
final class RandomCalls {
  /** These come more often, since what follows them is the likeliest to go wrong. */
  private static final List<String> FREQUENT =
      List.of(
          "rollback(TABLE, version => 'SNAPSHOT')",
          "rollback(TABLE, version => 'OLD_TAG')",
          "rollback_to_timestamp(TABLE, timestamp => TIME)",
          "create_tag(TABLE, tag => 'NEW_TAG')",
          "create_tag(TABLE, tag => 'NEW_TAG', snapshot => SNAPSHOT)",
          "create_branch(TABLE, branch => 'NEW_BRANCH', tag => 'OLD_TAG')",
          "fast_forward(TABLE, branch => 'OLD_BRANCH')",
          "compact(TABLE)");

  static final List<String> FORMS =
      List.of(
          "alter_function(function => '{db}.f', change => '{\"action\":\"updateComment\",\"comment\":\"c\"}')",
          "alter_view_dialect(view => '{db}.v', action => 'drop')",
          "clear_consumers(TABLE)",
          "compact(TABLE, where => 'pt = \"2020-01-02\"')",
          "compact(TABLE, order_strategy => 'order', order_by => 'k')",
          "compact_chain_table(TABLE, partition => 'pt=\"2020-01-02\"')",
          "compact_database(including_databases => '{db}')",
          "compact_manifest(TABLE)",
          "copy(source_table => '{db}.NAME', target_table => '{db}.COPY')",
          "create_branch(TABLE, branch => 'NEW_BRANCH', tag => 'OLD_TAG')",
          "create_function(function => '{db}.f', inputParams => '[]', returnParams => '[]')",
          "create_global_index(TABLE, index_column => 'k', index_type => 'btree')",
          "create_policy('{db}', 'NAME', 'ROW_FILTER', 'reader', '{}')",
          "create_tag(TABLE, tag => 'NEW_TAG', time_retained => '1 d')",
          "create_tag_from_timestamp(TABLE, tag => 'NEW_TAG', timestamp => TIME)",
          "delete_branch(TABLE, branch => 'OLD_BRANCH')",
          "delete_tag(TABLE, tag => 'OLD_TAG')",
          "drop_function(function => '{db}.f')",
          "drop_global_index(TABLE, index_column => 'k', index_type => 'btree')",
          "drop_policy('{db}', 'NAME', 'ROW_FILTER', 'reader')",
          "expire_changelogs(TABLE, retain_max => 2, retain_min => 1)",
          "expire_partitions(TABLE, expiration_time => '1 d', timestamp_formatter => 'yyyy-MM-dd')",
          "expire_snapshots(TABLE, retain_max => 2, retain_min => 1)",
          "expire_tags(TABLE, older_than => '2999-01-01 00:00:00')",
          "fast_forward(TABLE, branch => 'OLD_BRANCH')",
          "grant_permission('TABLE', 'SELECT', 'reader', '{db}', 'NAME')",
          "import_files(TABLE, location => '{folder}')",
          "list_permissions('TABLE', '{db}', 'NAME')",
          "list_policies('{db}', 'NAME')",
          "mark_partition_done(TABLE, partitions => 'pt=2020-01-01')",
          "materialize_deletion_vectors(TABLE)",
          "merge_branch(TABLE, source_branch => 'OLD_BRANCH')",
          "migrate_database(source_type => 'hive', database => '{db}')",
          "migrate_file('hive', '{db}.missing', '{db}.NAME')",
          "migrate_table('hive', '{db}.missing')",
          "purge_files(TABLE)",
          "reassign_row_id(TABLE)",
          "remove_orphan_blobs(TABLE)",
          "remove_orphan_files(TABLE)",
          "remove_unexisting_files(TABLE)",
          "remove_unexisting_manifests(TABLE)",
          "rename_branch(TABLE, from_branch => 'OLD_BRANCH', to_branch => 'NEW_BRANCH')",
          "rename_tag(TABLE, tag => 'OLD_TAG', target_tag => 'NEW_TAG')",
          "repair('{db}.NAME')",
          "repair_earliest_snapshot(TABLE, snapshot_id => SNAPSHOT)",
          "replace_tag(TABLE, tag => 'OLD_TAG', snapshot => SNAPSHOT)",
          "rescale(TABLE, bucket_num => BUCKETS)",
          "reset_consumer(TABLE, consumerId => 'NEW_CONSUMER', nextSnapshotId => SNAPSHOT)",
          "revoke_permission('TABLE', 'SELECT', 'reader', '{db}', 'NAME')",
          "rewrite_file_index(TABLE)",
          "rollback(TABLE, version => 'SNAPSHOT')",
          "rollback_to_as_latest(TABLE, tag => 'OLD_TAG')",
          "rollback_to_timestamp(TABLE, timestamp => TIME)",
          "rollback_to_watermark(TABLE, watermark => 1)",
          "trigger_tag_automatic_creation(TABLE)");

  private final Random random;
  private final Comparison sides;
  private final List<String> round = new ArrayList<>();
  private int names;

  RandomCalls(Random random, Comparison sides) {
    this.random = random;
    this.sides = sides;
  }

  /** The names of the connector's procedures. Its older line has no method that lists them. */
  static Set<String> shipped() throws ReflectiveOperationException {
    Field builders = SparkProcedures.class.getDeclaredField("BUILDERS");
    builders.setAccessible(true);
    Set<String> names = new TreeSet<>();
    ((Map<?, ?>) builders.get(null)).keySet().forEach(name -> names.add((String) name));
    return names;
  }

  static String procedure(String call) {
    return call.substring(0, call.indexOf('('));
  }

  void call(Subject subject) throws Exception {
    if (round.isEmpty()) {
      Set<String> shipped = shipped();
      FORMS.forEach(
          form -> round.addAll(List.of(form, FREQUENT.get(random.nextInt(FREQUENT.size())))));
      round.removeIf(form -> !shipped.contains(procedure(form)));
      Collections.shuffle(round, random);
    }
    String form = round.remove(round.size() - 1);
    if (form.contains("OLD_BRANCH") && subject.branches.isEmpty()) {
      run(subject, "create_branch(TABLE, branch => 'NEW_BRANCH', tag => 'OLD_TAG')", 0);
    }
    int buckets = 1 + random.nextInt(4);
    boolean succeeded = run(subject, form, buckets);
    if (form.startsWith("rescale") && succeeded) {
      // Paimon mishandles a partition whose count is not the table's, which the past would have.
      sides.run(
          "ALTER TABLE %s SET TBLPROPERTIES ('bucket'='%d')".formatted(subject.name, buckets));
      sides.forgetHistory(subject.name);
      subject.startAnew(true);
    } else if (form.startsWith("fast_forward")) {
      // Paimon's own catalog would go on with a cached schema that no longer exists.
      sides.run("REFRESH TABLE " + subject.name);
    } else if (form.startsWith("copy")) {
      sides.run("SELECT * FROM copied");
      sides.run("DROP TABLE IF EXISTS copied");
    }
  }

  private boolean run(Subject subject, String form, int buckets) throws Exception {
    if (form.contains("OLD_TAG") && subject.tags.isEmpty()) {
      run(subject, "create_tag(TABLE, tag => 'NEW_TAG')", 0);
    }
    String back = subject.name + " " + (sides.sharesHistory(subject.name) ? random.nextInt(4) : 0);
    String call =
        form.replace("(TABLE", "(table => '{db}.NAME'")
            .replace("NAME", subject.name)
            .replace("COPY", "copied")
            .replace("BUCKETS", "" + buckets)
            .replace("SNAPSHOT", "{snapshot " + back + "}")
            .replace("TIME", "{time " + back + "}")
            .replace("NEW_CONSUMER", "reader" + ++names);
    call = named(named(call, "TAG", subject.tags), "BRANCH", subject.branches);
    return sides.run("CALL sys." + call).failure() == null;
  }

  private String named(String call, String kind, List<String> known) {
    String old =
        known.isEmpty() ? "" : known.get(Math.max(0, known.size() - 1 - random.nextInt(3)));
    if (call.contains("NEW_" + kind)) {
      known.add("name" + ++names);
    }
    return call.replace("OLD_" + kind, old).replace("NEW_" + kind, "name" + names);
  }
}
