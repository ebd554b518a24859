package dev.paimonscan.verifier;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** An open jar. */
final class Jar implements AutoCloseable {
  static final String SERVICES = "META-INF/services/";

  private final ZipFile zip;

  Jar(Path file) throws IOException {
    zip = new ZipFile(file.toFile());
  }

  /** The names of all its files. */
  List<String> names() {
    return zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
  }

  List<String> names(String pattern) {
    return names().stream().filter(Pattern.compile(pattern).asMatchPredicate()).toList();
  }

  boolean has(String name) {
    return zip.getEntry(name) != null;
  }

  InputStream open(String name) throws IOException {
    if (!has(name)) {
      throw new NoSuchFileException(name);
    }
    return zip.getInputStream(zip.getEntry(name));
  }

  String text(String name) throws IOException {
    try (InputStream in = open(name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }
}
