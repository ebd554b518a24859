package dev.paimonscan.write.replace.internal.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paimonscan.write.replace.internal.files.Json;
import dev.paimonscan.write.replace.internal.files.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.thrift.TDeserializer;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.TJSONProtocol;

/** A table's metastore entry and partitions as they were before a job swapped them. */
final class HiveJournal {
  private static final int VERSION = 1;

  final String job;
  final Path location;
  final Table entry;
  final List<Partition> partitions;

  HiveJournal(String job, Path location, Table entry, List<Partition> partitions) {
    this.job = job;
    this.location = location;
    this.entry = entry;
    this.partitions = partitions;
  }

  /** The journal, or {@code null} if there is none. */
  static HiveJournal read(FileIO io, Path path) throws IOException, TException {
    String text = Storage.textOrNull(io, path);
    if (text == null) {
      return null;
    }
    ObjectNode json = Json.journal(text, path, VERSION);
    TDeserializer thrift = new TDeserializer(new TJSONProtocol.Factory());
    Table entry = new Table();
    thrift.deserialize(entry, json.get("entry").asText(), "UTF-8");
    List<Partition> partitions = new ArrayList<>();
    for (JsonNode stored : json.get("partitions")) {
      Partition partition = new Partition();
      thrift.deserialize(partition, stored.asText(), "UTF-8");
      partitions.add(partition);
    }
    return new HiveJournal(
        json.get("job").asText(), new Path(json.get("location").asText()), entry, partitions);
  }

  void write(FileIO io, Path path) throws IOException, TException {
    TSerializer thrift = new TSerializer(new TJSONProtocol.Factory());
    ObjectNode json = Json.object().put("version", VERSION);
    json.put("job", job).put("location", location.toString());
    json.put("entry", text(thrift.serialize(entry)));
    ArrayNode stored = json.putArray("partitions");
    for (Partition partition : partitions) {
      stored.add(text(thrift.serialize(partition)));
    }
    if (!io.tryToWriteAtomic(path, json.toString())) {
      throw new IOException("Cannot create the journal " + path);
    }
  }

  private static String text(byte[] utf8) {
    return new String(utf8, UTF_8);
  }
}
