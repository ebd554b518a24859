package dev.paimonscan.verifier;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Runs a program and returns all that it printed. Any status but 0 is an exception. */
final class Command {
  private static final int MOST_MINUTES = 10;

  private Command() {}

  static String run(Object... words) throws IOException {
    List<String> line = Stream.of(words).map(Object::toString).toList();
    Path log = Files.createTempFile("paimon-scan-verify-", ".log");
    try {
      ProcessBuilder builder = new ProcessBuilder(line).redirectErrorStream(true);
      builder.environment().put("LC_ALL", "C.UTF-8");
      // These could name a library other than the packaged one.
      builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
      Process process = builder.redirectOutput(log.toFile()).start();
      try {
        if (!process.waitFor(MOST_MINUTES, TimeUnit.MINUTES)) {
          throw new IOException(line.get(0) + " did not end in " + MOST_MINUTES + " minutes");
        }
        String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        return checked(line.get(0), process.exitValue(), output);
      } catch (InterruptedException e) {
        throw new InterruptedIOException(line.get(0));
      } finally {
        process.destroyForcibly();
      }
    } finally {
      Files.delete(log);
    }
  }

  /** Runs a tool of the JDK, such as javac, in this process. */
  static String jdk(String tool, Object... words) throws IOException {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    int status =
        ToolProvider.findFirst(tool)
            .orElseThrow(() -> new IOException("this Java has no " + tool + "; use a JDK"))
            .run(writer, writer, Stream.of(words).map(Object::toString).toArray(String[]::new));
    return checked(tool, status, output.toString());
  }

  private static String checked(String program, int status, String output) throws IOException {
    if (status != 0) {
      String first = String.join("\n    ", output.lines().limit(6).toList());
      throw new IOException(program + " ended with status " + status + ": " + first);
    }
    return output;
  }
}
