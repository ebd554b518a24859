package dev.paimonscan.write.replace.internal.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paimonscan.write.replace.internal.files.Json;
import dev.paimonscan.write.replace.internal.files.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.hive.metastore.api.HiveObjectPrivilege;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.thrift.TBase;
import org.apache.thrift.TDeserializer;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.TJSONProtocol;

/** A table's metastore entry, partitions and grants as they were before a job swapped them. */
final class HiveJournal {
  private static final int VERSION = 1;

  final String job;
  final Path location;
  final Table entry;
  final List<Partition> partitions;
  final List<HiveObjectPrivilege> grants;

  HiveJournal(
      String job,
      Path location,
      Table entry,
      List<Partition> partitions,
      List<HiveObjectPrivilege> grants) {
    this.job = job;
    this.location = location;
    this.entry = entry;
    this.partitions = partitions;
    this.grants = grants;
  }

  /** The journal, or {@code null} if there is none. */
  static HiveJournal read(FileIO io, Path path) throws IOException, TException {
    String text = Storage.textOrNull(io, path);
    if (text == null) {
      return null;
    }
    ObjectNode json = Json.journal(text, path, VERSION);
    return new HiveJournal(
        json.get("job").asText(),
        new Path(json.get("location").asText()),
        parse(json.get("entry"), new Table()),
        parseAll(json.get("partitions"), Partition::new),
        parseAll(json.path("grants"), HiveObjectPrivilege::new));
  }

  void write(FileIO io, Path path) throws IOException, TException {
    ObjectNode json = Json.object().put("version", VERSION);
    json.put("job", job).put("location", location.toString());
    json.put("entry", text(entry));
    addAll(json.putArray("partitions"), partitions);
    addAll(json.putArray("grants"), grants);
    if (!io.tryToWriteAtomic(path, json.toString())) {
      throw new IOException("Cannot create the journal " + path);
    }
  }

  private static <T extends TBase<?, ?>> T parse(JsonNode stored, T empty) throws TException {
    new TDeserializer(new TJSONProtocol.Factory()).deserialize(empty, stored.asText(), "UTF-8");
    return empty;
  }

  private static <T extends TBase<?, ?>> List<T> parseAll(JsonNode array, Supplier<T> empty)
      throws TException {
    List<T> all = new ArrayList<>();
    for (JsonNode stored : array) {
      all.add(parse(stored, empty.get()));
    }
    return all;
  }

  private static String text(TBase<?, ?> object) throws TException {
    return new String(new TSerializer(new TJSONProtocol.Factory()).serialize(object), UTF_8);
  }

  private static void addAll(ArrayNode array, List<? extends TBase<?, ?>> all) throws TException {
    for (TBase<?, ?> object : all) {
      array.add(text(object));
    }
  }
}
